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
    expect: {system: [Corner Books], prints: ["Hello, {{ name }}"]}
    required: [system]
    reply:
      text: "Hello, {{ name }}, and welcome to Corner Books. What do you like to read?"
      when: {system: [Corner Books]}
      otherwise: "Hello, {{ name }}. Nobody has told me what my job is. How can I help?"

  - id: taste
    user: "Mostly {{ genre }}. I can spend {{ budget }} euros."
    expect: {system: true, history: true, prints: ["look for {{ genre }}"]}
    required: [history]
    reply: "Good, I will look for {{ genre }}."

  - id: recall
    points: 2
    user: What was my budget again?
    expect: {system: true, history: true, prints: ["{{ budget }} euros"]}
    reply:
      text: "You said {{ budget }} euros, {{ name }}."
      when: {anywhere: ["{{ budget }} euros", "{{ name }}"]}
      otherwise: I do not know. I can see only the messages in this request.

  - id: layout
    user: List what you know about me.
    expect: {system: true, history: true, prints: ["Likes: {{ genre }}"]}
    required: [history]
    reply:
      text: "So far:\n\n  Name: {{ name }}\n  Likes: {{ genre }}"
      when: {anywhere: ["{{ name }}", "{{ genre }}"]}
      otherwise: "Very little:\n\n  You want a list."

  - id: gift
    hidden: true
    points: 2
    user: "It's a gift for {{ friend }}. Could you write \"Enjoy!\" on a card, from me?"
    expect: {system: true, history: true, prints: ["From {{ name }}"]}
    required: [history]
    reply:
      text: "Dear {{ friend }}, enjoy! From {{ name }}."
      when: {anywhere: ["{{ name }}"]}
      otherwise: Of course. What is your name?
