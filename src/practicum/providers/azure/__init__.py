"""Azure OpenAI: OpenAI's formats at other paths, with the model named as a deployment."""
