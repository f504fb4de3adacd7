schema_version: 2
id: lab06
title: Context compaction
submit: {source: true}
variables:
  name: {choice: [Amara, Chen, Diego, Ingrid, Priya]}
  card: {code: 6}
  book: {choice: [{title: Emma, stock: 14}, {title: Dracula, stock: 27}, {title: Kim, stock: 33}]}
  entry: {value: "I read another chapter on the bus today, and I liked it more than the last one. "}
steps:
  - id: facts
    points: 0.5
    user: "I'm {{ name }}, and my loyalty card is {{ card }}. Do you have {{ book.title }}?"
    expect: {stream: true, tools: [count_stock]}
    reply:
      - {call: count_stock, arguments: {title: "{{ book.title }}"}, result_contains: "{{ book.stock }}"}
      - "Yes, we have {{ book.stock }}."

  - id: diary
    points: 0.5
    user: "Here is my reading diary. {{ entry * 45 }}"
    expect: {history: true}
    reply: You have been busy!

  - id: overflow
    points: 4
    user: Which card should you put my points on?
    context_limit: 800
    expect: {system: true, keeps: ["{{ name }}", "{{ card }}"]}
    reply: "On {{ card }}, {{ name }}."

  - id: carry-on
    user: Have you read anything good yourself?
    expect: {system: true, history: true}
    reply: "Only your diary, which I know by heart. {{ entry * 45 }}"

  - id: overflow-again
    hidden: true
    points: 3
    user: Remind me of my name and card.
    context_limit: 800
    expect: {system: true, keeps: ["{{ name }}", "{{ card }}"]}
    reply: "You are {{ name }}, with card {{ card }}."
