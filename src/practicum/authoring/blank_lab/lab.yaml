schema_version: 2
id: lab01
title: A new lab
submit: {source: true}   # students hand in their code, so that you can grade it again

variables:               # drawn from the seed, so a hard-coded answer fails
  town: {choice: [Oslo, Lima, Perth, Accra]}

steps:
  - id: greet
    user: "Hello, I live in {{ town }}."
    expect: {system: true, prints: [Pleased to meet you]}
    required: [system]   # without this check, the step earns nothing
    reply: Pleased to meet you.

  - id: remember
    user: Where do I live?
    expect: {history: true, prints: ["In {{ town }}"]}
    reply:               # a model knows only what it was sent, so this one may not know
      text: "In {{ town }}."
      when: {anywhere: ["{{ town }}"]}
      otherwise: I do not know. Nothing in this request says so.

  - id: goodbye
    hidden: true         # left out of the students' copy
    user: Thank you, goodbye.
    expect: {system: true, history: true}
    reply: Goodbye.
