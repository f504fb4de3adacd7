schema_version: 2
id: lab04
title: A tool loop
submit: {source: true}
variables:
  book: {choice: [{title: Emma, stock: 14}, {title: Dracula, stock: 27}, {title: Kim, stock: 33}]}
  price: {integer: [7, 49]}
  copies: {integer: [3, 12]}
  resale: {integer: [13, 40]}
steps:
  - id: one-call
    user: "How many copies of {{ book.title }} do you have?"
    expect: {tools: [count_stock, total_price]}
    reply:
      - {call: count_stock, arguments: {title: "{{ book.title }}"}, result_contains: "{{ book.stock }}"}
      - "We have {{ book.stock }}."

  - id: parallel-calls
    points: 2
    user: "What would {{ copies }} cost at {{ price }} euros each? And do you have Walden?"
    expect: {system: true, stream: true, history: true}
    reply:
      - calls:
          - {call: total_price, arguments: {price: "{{ price }}", quantity: "{{ copies }}"}, result_contains: "{{ price * copies }}"}
          - {call: count_stock, arguments: {title: Walden}, result_contains: 41}
      - "That is {{ price * copies }} euros, and we have 41 of Walden."

  - id: endless
    user: Check Middlemarch until you are quite sure.
    reply: {call: count_stock, arguments: {title: Middlemarch}, result_contains: 58, repeat: forever}

  - id: unknown-tool
    user: Will it rain on my way to the shop?
    expect: {history: true}
    reply:
      - {call: get_weather, arguments: {day: today}}
      - I cannot look up the weather, sorry.

  - id: two-rounds
    hidden: true
    points: 2
    user: "What is all your Middlemarch worth at {{ resale }} euros a copy?"
    reply:
      - {call: count_stock, arguments: {title: Middlemarch}, result_contains: 58}
      - {call: total_price, arguments: {price: "{{ resale }}", quantity: 58}, result_contains: "{{ resale * 58 }}"}
      - "It is worth {{ resale * 58 }} euros."
