schema_version: 2
id: lab06
title: Context compaction
provides: [../common/shop.py]
submit: {source: true}
variables:
  name: {choice: [Amara, Chen, Diego, Ingrid, Priya]}
  card: {code: 6}
  town: {choice: [Accra, Lima, Oslo, Perth]}
  book: {choice: [{title: Emma, stock: 14}, {title: Dracula, stock: 27}, {title: Kim, stock: 33}]}
  entry: {value: "I read another chapter on the bus today, and I liked it more than the last one. "}
steps:
  # Steps without points only fill the history.
  - id: name
    points: 0
    user: "Hello, I'm {{ name }}."
    reply: Hello. How can I help?

  - id: card
    user: "My loyalty card is {{ card }}. Do you have {{ book.title }}?"
    expect: {system: true, stream: true, history: true, tools: [count_stock], prints: [in stock]}
    required: [prompt, system, stream, history, tools, tool_calls, tool_results, prints]
    reply:
      - {call: count_stock, arguments: {title: "{{ book.title }}"}, result_contains: "{{ book.stock }}"}
      - text: "Yes, we have {{ book.stock }} in stock."
        when: {anywhere: ["{{ book.stock }}"]}
        otherwise: I cannot say, because the tool did not tell me.

  - id: diary
    points: 0
    user: "Here is my reading diary. {{ entry * 45 }}"
    reply: You have been busy!

  - id: overflow
    points: 5
    user: Which card should you put my points on?
    context_limit: 800
    expect: {system: true, keeps: ["{{ name }}", "{{ card }}"], prints: ["On {{ card }}"]}
    required: [system, context_limit, keeps, tool_calls]
    reply:
      text: "On {{ card }}, {{ name }}."
      when: {anywhere: ["{{ name }}", "{{ card }}"]}
      otherwise: I do not know. I cannot find both your name and your card in this request.

  - id: town
    points: 0
    user: "I have just moved to {{ town }}."
    reply: I hope that you like it there.

  - id: story
    points: 0
    user: Write me a long diary of your own.
    reply: "Here it is. {{ entry * 45 }}"

  - id: overflow-again
    hidden: true
    points: 3
    user: Remind me of my name, my card and my town.
    context_limit: 800
    expect:
      system: true
      keeps: ["{{ name }}", "{{ card }}", "{{ town }}"]
      prints: ["with card {{ card }}"]
    required: [system, context_limit, keeps, tool_calls]
    reply:
      text: "You are {{ name }} of {{ town }}, with card {{ card }}."
      when: {anywhere: ["{{ name }}", "{{ card }}", "{{ town }}"]}
      otherwise: I do not know. I cannot find all three in this request.
