schema_version: 2
id: lab04
title: A tool loop
provides: [../common/shop.py]
submit: {source: true}
variables:
  book: {choice: [{title: Emma, stock: 14}, {title: Dracula, stock: 27}, {title: Kim, stock: 33}]}
  price: {integer: [15, 26]}
  copies: {integer: [3, 12]}
  resale: {integer: [61, 99]}
steps:
  - id: one-call
    points: 2
    user: "How many copies of {{ book.title }} do you have?"
    expect: {tools: [count_stock, total_price], prints: ["have {{ book.stock }}"]}
    required: [tools, tool_calls, tool_results]
    reply:
      - {call: count_stock, arguments: {title: "{{ book.title }}"}, result_contains: "{{ book.stock }}"}
      - text: "We have {{ book.stock }}."
        when: {anywhere: ["{{ book.stock }}"]}
        otherwise: I cannot say, because the tool did not tell me.

  - id: parallel-calls
    points: 2
    user: "What would {{ copies }} cost at {{ price }} euros each? And do you have Walden?"
    expect: {system: true, stream: true, history: true, prints: ["{{ price * copies }} euros"]}
    required: [prompt, system, stream, history, tool_calls, tool_results, prints]
    reply:
      - calls:
          - call: total_price
            arguments: {price: "{{ price }}", quantity: "{{ copies }}"}
            result_contains: "{{ price * copies }}"
          - {call: count_stock, arguments: {title: Walden}, result_contains: 41}
      - text: "That is {{ price * copies }} euros, and we have 41 of Walden."
        when: {anywhere: ["{{ price * copies }}", 41]}
        otherwise: I cannot say, because the tools did not tell me.

  - id: endless
    points: 1.5
    user: Check Middlemarch until you are quite sure.
    # Six rounds, and one more request for a program that shows the model their last results.
    expect: {max_requests: 7}
    required: [tool_results, max_requests]
    reply: {call: count_stock, arguments: {title: Middlemarch}, result_contains: 58, repeat: forever}

  - id: bad-calls
    points: 1.5
    user: Will it rain on my way to the shop?
    expect: {history: true, prints: [cannot look up the weather]}
    required: [tool_calls, tool_results]
    reply:
      - {call: get_weather, arguments: {day: today}}
      - {call: count_stock, arguments: {weather: rain}}
      - I cannot look up the weather, sorry.

  - id: many-rounds
    hidden: true
    points: 2
    user: "What are all your Middlemarch and Walden worth, at {{ resale }} euros a copy?"
    expect: {prints: ["{{ resale * 58 }} and {{ resale * 41 }} euros"]}
    required: [tool_results]
    reply:
      - {call: count_stock, arguments: {title: Middlemarch}, result_contains: 58}
      - {call: total_price, arguments: {price: "{{ resale }}", quantity: 58}, result_contains: "{{ resale * 58 }}"}
      - {call: count_stock, arguments: {title: Walden}, result_contains: 41}
      - {call: total_price, arguments: {price: "{{ resale }}", quantity: 41}, result_contains: "{{ resale * 41 }}"}
      - text: "They are worth {{ resale * 58 }} and {{ resale * 41 }} euros."
        when: {anywhere: ["{{ resale * 58 }}", "{{ resale * 41 }}"]}
        otherwise: I cannot say, because the tools did not tell me.
