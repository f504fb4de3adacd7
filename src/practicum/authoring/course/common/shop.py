"""The shop's tools: ordinary functions, and the descriptions that the model reads."""

STOCK = {"Emma": 14, "Dracula": 27, "Kim": 33, "Middlemarch": 58, "Walden": 41}


def count_stock(title):
    return STOCK.get(title, 0)


def total_price(price, quantity):
    return price * quantity


def describe(name, description, **parameters):
    """Describe one tool as the Chat Completions API expects."""
    schema = {
        "type": "object",
        "properties": {parameter: {"type": kind} for parameter, kind in parameters.items()},
        "required": list(parameters),
    }
    function = {"name": name, "description": description, "parameters": schema}
    return {"type": "function", "function": function}


FUNCTIONS = {"count_stock": count_stock, "total_price": total_price}
TOOLS = [
    describe("count_stock", "How many copies of a book are in stock.", title="string"),
    describe("total_price", "The cost of several copies.", price="number", quantity="integer"),
]
