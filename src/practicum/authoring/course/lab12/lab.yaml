schema_version: 2
id: lab12
title: An MCP client
entry: warehouse_client.py
provides: [../common/llm.py]
submit: {source: true}
variables:
  book: {choice: [Emma, Dracula, Kim, Middlemarch, Walden]}
  shelf: {code: 5}
  back_shelf: {code: 6}
  boxes: {integer: [110, 890]}
  copies: {integer: [2, 9]}
  van: {code: 7}
tools:
  find_book:
    description: Find the shelf that a book is on.
    parameters:
      type: object
      properties: {title: {type: string, description: The title as it is printed on the cover.}}
      required: [title]
    result: "{{ arguments.title }} is on shelf {{ shelf }}."
    cases:
      - arguments: {title: Alice}
        error: No book has that title. The nearest is Alice in Wonderland.
      - arguments: {title: Alice in Wonderland}
        result: "It is on shelf {{ back_shelf }}."
  count_boxes:
    description: Count the boxes in an aisle.
    parameters: {type: object, properties: {aisle: {type: integer}}, required: [aisle]}
    result: "Aisle {{ arguments.aisle }} has {{ boxes + arguments.aisle * 7 }} boxes."
  send_to_shop:
    hidden: true
    description: Put copies of a book on the next van to the shop.
    parameters:
      type: object
      properties: {title: {type: string}, copies: {type: integer}}
      required: [title, copies]
    result: {van: "{{ van }}", copies: "{{ arguments.copies }}"}
steps:
  - id: one-call
    points: 2
    user: "Where is {{ book }} kept?"
    expect:
      tools: [find_book, count_boxes]
      sends: [Find the shelf that a book is on, as it is printed on the cover]
      runs: [{tool: find_book, arguments: {title: "{{ book }}"}, times: 1, via: mcp}]
      prints: ["Look on shelf {{ shelf }}"]
    required: [tools, sends, runs, tool_results]
    hint: {sends: Give the model each tool's description and its whole schema.}
    reply:
      - {call: find_book, arguments: {title: "{{ book }}"}, result_contains: "{{ shelf }}"}
      - text: "Look on shelf {{ shelf }}."
        when: {anywhere: ["{{ shelf }}"]}
        otherwise: I cannot say, because the tool did not tell me.

  - id: two-calls
    points: 2
    user: How many boxes are in aisles 1 and 2?
    expect:
      system: true
      history: true
      runs:
        - {tool: count_boxes, arguments: {aisle: 1}, via: mcp}
        - {tool: count_boxes, arguments: {aisle: 2}, via: mcp}
      prints: ["{{ 2 * boxes + 21 }} in all"]
    required: [prompt, system, history, runs, tool_calls, tool_results, prints]
    reply:
      - calls:
          - {call: count_boxes, arguments: {aisle: 1}, result_contains: "{{ boxes + 7 }}"}
          - {call: count_boxes, arguments: {aisle: 2}, result_contains: "{{ boxes + 14 }}"}
      - text: "There are {{ 2 * boxes + 21 }} in all."
        when: {anywhere: ["{{ boxes + 7 }}", "{{ boxes + 14 }}"]}
        otherwise: I cannot say, because the tools did not tell me.

  - id: tool-fails
    points: 2
    user: Where is Alice kept?
    expect:
      runs: [{tool: find_book, arguments: {title: Alice in Wonderland}, via: mcp}]
      prints: ["Look on shelf {{ back_shelf }}"]
    required: [runs, tool_results]
    hint: {tool_results: "Send the model the server's own text, even when the tool has failed."}
    reply:
      - {call: find_book, arguments: {title: Alice}, result_contains: Alice in Wonderland}
      - call: find_book
        arguments: {title: Alice in Wonderland}
        result_contains: "{{ back_shelf }}"
        when: {anywhere: [The nearest is Alice in Wonderland]}
        otherwise: Something went wrong, and I was not told what.
      - text: "Look on shelf {{ back_shelf }}."
        when: {anywhere: ["{{ back_shelf }}"]}
        otherwise: I cannot say, because the tool did not tell me.

  - id: new-tool
    hidden: true
    points: 2
    user: "Please have {{ copies }} copies of {{ book }} sent over."
    expect:
      tools: [send_to_shop]
      runs: [{tool: send_to_shop, arguments: {copies: "{{ copies }}"}, times: 1, via: mcp}]
      prints: ["on van {{ van }}"]
    required: [tools, runs, tool_results]
    reply:
      - call: send_to_shop
        arguments: {title: "{{ book }}", copies: "{{ copies }}"}
        result_contains: "{{ van }}"
        when: {tools: [send_to_shop]}
        otherwise: I have no tool for that.
      - text: "They are on van {{ van }}."
        when: {anywhere: ["{{ van }}"]}
        otherwise: I cannot say, because the tool did not tell me.

  - id: same-call-again
    hidden: true
    points: 1.5
    user: That will not be enough. Send as many again.
    expect:
      runs: [{tool: send_to_shop, arguments: {copies: "{{ copies }}"}, times: 1, via: mcp}]
      prints: [second lot is on its way]
    required: [runs, tool_results]
    reply:
      - call: send_to_shop
        arguments: {title: "{{ book }}", copies: "{{ copies }}"}
        result_contains: "{{ van }}"
        when: {tools: [send_to_shop]}
        otherwise: I have no tool for that.
      - The second lot is on its way.
