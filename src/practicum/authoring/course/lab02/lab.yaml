schema_version: 2
id: lab02
title: Streaming
submit: {source: true}
variables:
  book: {choice: [Emma, Dracula, Kim, Middlemarch, Walden]}
  pages: {integer: [200, 900]}
  town: {choice: [Malmö, São Paulo, Kraków, Reykjavík]}
  voucher: {code: 6}
steps:
  - id: stream
    user: "Tell me about {{ book }}."
    expect: {stream: true}
    reply: "{{ book }} is a classic, and our edition has {{ pages }} pages with notes at the back."

  - id: join
    user: Is it hard to read?
    expect: {stream: true, history: true}
    reply: "Not if you take it slowly:\n\n1. Read ten pages a day.\n2. Skip the notes at first."

  - id: accents
    user: "Do you deliver to {{ town }}?"
    expect: {stream: true, history: true}
    reply:
      - fault: split_utf8
      - "Yes, {{ town }} costs 4 € and takes three days. 📦"

  - id: still-whole
    user: Thank you.
    expect: {stream: true, system: true, history: true}
    reply: "Here is some data: [DONE] is how a stream ends, but this reply goes on."

  - id: voucher
    hidden: true
    points: 2
    user: "Is voucher {{ voucher }} still good?"
    expect: {stream: true, history: true}
    reply: "Yes, {{ voucher }} is good until June."
