"""What the model, the user and the lab's services do. It knows no provider and no HTTP."""
