schema_version: 2
id: lab02
title: Streaming
submit: {source: true}
variables:
  book: {choice: [Emma, Dracula, Kim, Middlemarch, Walden]}
  days: {integer: [11, 40]}
  town: {choice: [Malmö, São Paulo, Kraków, Reykjavík]}
  voucher: {code: 6}
steps:
  - id: stream
    user: "Tell me about {{ book }}."
    expect: {stream: true, system: true, prints: ["about {{ days }} evenings"]}
    required: [stream]
    reply: "{{ book }} is a classic, and a slow reader might need about {{ days }} evenings for it."

  - id: join
    user: Is it hard to read?
    expect: {stream: true, system: true, history: true, prints: [Skip the notes at first]}
    required: [stream]
    reply: "Not if you take it slowly:\n\n1. Read ten pages a day.\n2. Skip the notes at first."

  - id: accents
    user: "Write a label for a parcel to {{ town }}, with 4 € postage."
    expect: {stream: true, system: true, history: true, prints: ["{{ town }}. Postage: 4 €"]}
    required: [stream, prints]
    reply:
      - fault: split_utf8
      - "To {{ town }}. Postage: 4 €. 📦"

  - id: still-whole
    user: How does a stream end?
    expect: {stream: true, system: true, history: true, prints: [but this reply goes on]}
    required: [stream, prints]
    reply: "Here is some data: [DONE] is how a stream ends, but this reply goes on."

  - id: voucher
    hidden: true
    points: 2
    user: "Please read my voucher back to me: {{ voucher }}"
    expect: {stream: true, system: true, history: true, prints: ["voucher is {{ voucher }}"]}
    required: [stream]
    reply: "Your voucher is {{ voucher }}."
