schema_version: 2
id: lab01
title: Chat and history
submit: {source: true}
variables:
  name: {choice: [Amara, Chen, Diego, Ingrid, Priya]}
  genre: {choice: [ghost stories, poetry, travel writing, science fiction]}
  budget: {integer: [12, 60]}
  friend: {choice: [Zoë, José, Søren, Anaïs]}
steps:
  - id: greet
    user: "Hello, I'm {{ name }}."
    expect: {system: [Corner Books]}
    reply: "Welcome to Corner Books, {{ name }}. What do you like to read?"

  - id: taste
    user: "Mostly {{ genre }}. I can spend {{ budget }} euros."
    expect: {system: true, history: true}
    reply: "Our {{ genre }} shelf is by the window."

  - id: recall
    points: 2
    user: What was my budget again?
    expect: {history: true}
    reply: "You said {{ budget }} euros, {{ name }}."

  - id: layout
    user: When are you open?
    expect: {system: true, history: true}
    reply: "Our hours:\n\n  Monday to Friday: 9 to 6\n  Saturday: 10 to 4"

  - id: gift
    hidden: true
    points: 2
    user: "It's a gift for {{ friend }}. Could you write \"Enjoy!\" on a card?"
    expect: {system: true, history: true}
    reply: "Of course. I hope that {{ friend }} likes it."
