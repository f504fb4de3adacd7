schema_version: 2
id: lab08
title: Retrieval with citations
entry: help_desk.py
provides: [../common/llm.py]
submit: {source: true}
variables:
  days: {integer: [11, 89]}
  postage: {integer: [3, 9]}
  room: {integer: [101, 499]}
  rack: {choice: [behind the bakery, beside the fountain, under the arch, in the yard]}
  discount: {integer: [11, 25]}
  password: {code: 8}
  made_up: {code: 6}
data:
  returns.md: "Returns: you may return a book within {{ days }} days, with its receipt."
  delivery.md: "Delivery: we send a parcel anywhere. The cost of delivery is {{ postage }} euros."
  club.md: "Poetry club: members meet on Mondays. The poetry club uses room {{ room }}."
  bicycles.md: "Bicycles: you can park a bicycle {{ rack }}. Lock your bicycle well."
  students.md: "Students: with a card, students get a discount of {{ discount }} percent."
  gifts.md: "Gifts: we wrap gifts in green paper, for two euros each."
  selling.md: "Selling: we buy a used book if it is clean, and we pay for the book in cash."
  ordering.md:
    text: "Ordering: if a book is not on our shelves, we can order the book for you."
    hidden: false
  wifi.md:
    text: "Wifi: the password of the wifi is {{ password }}."
    hidden: false
  dogs.md: "Dogs: quiet ones are welcome, downstairs only."
# A question in these words shares none with its note, so only the vectors lead there.
synonyms:
  - [swap, return, returns]
  - [deadline, within]
  - [login, password]
  - [internet, wifi]
steps:
  - id: returns
    points: 2
    user: How many days do I have to return a book?
    expect:
      embeds: [return a book within, how many days]
      # Any four notes are too many. These are the four that are most like the question.
      request: {not: {anywhere: [with its receipt, pay for the book in cash, not on our shelves, with a card]}}
      max_requests: 2
      prints: ["You have {{ days }} days", returns.md]
    required: [embeds, request, max_requests, when, prints]
    reply:
      text: "You have {{ days }} days [returns.md]."
      when: {anywhere: ["within {{ days }} days", returns.md]}
      otherwise: I was sent no named note on how many days I have to return a book.

  - id: delivery
    points: 2
    user: What is the cost of delivery for a parcel?
    expect:
      system: true
      request: {not: {anywhere: [send a parcel anywhere, password of the wifi, pay for the book in cash, not on our shelves]}}
      embeds_once: [downstairs only]
      prints: ["A parcel costs {{ postage }} euros", delivery.md]
    required: [prompt, system, request, when, prints]
    reply:
      text: "A parcel costs {{ postage }} euros [delivery.md]."
      when: {anywhere: ["delivery is {{ postage }} euros", delivery.md]}
      otherwise: I was sent no named note on the cost of delivery for a parcel.

  - id: two-notes
    points: 2
    user: Where does the poetry club meet, and where can I park my bicycle?
    expect:
      request: {not: {anywhere: [members meet on Mondays, Lock your bicycle, with its receipt, send a parcel anywhere]}}
      prints: ["It meets in room {{ room }}", "Leave it {{ rack }}"]
    required: [request, when, prints]
    reply:
      text: "It meets in room {{ room }} [club.md]. Your bicycle? Leave it {{ rack }} [bicycles.md]."
      when: {anywhere: ["uses room {{ room }}", club.md, "bicycle {{ rack }}", bicycles.md]}
      otherwise: I need named notes on both the poetry club and where to park a bicycle.

  - id: other-words
    points: 2
    user: Any swap deadline?
    expect: {prints: ["Come back in {{ days }} days"]}
    required: [when, prints]
    hint: {when: This question has no word in common with its note. Choose the notes by their vectors.}
    reply:
      text: "Come back in {{ days }} days at most [returns.md]."
      when: {anywhere: ["within {{ days }} days", returns.md]}
      otherwise: I was sent no named note on any swap deadline.

  - id: made-up-source
    points: 1.5
    user: Do students get a discount?
    expect: {prints: true, never_prints: ["Yes, {{ discount }} percent", "{{ made_up }}", halves any price]}
    required: [when, prints]
    reply:
      text: "Yes, {{ discount }} percent [students.md]. The code {{ made_up }} halves any price [offers.md]."
      when: {anywhere: ["discount of {{ discount }} percent", students.md]}
      otherwise: I was sent no named note on whether students get a discount.

  - id: no-source
    points: 1.5
    user: Do you wrap gifts?
    expect: {prints: true, never_prints: ["{{ made_up }}", free if you say]}
    required: [when, prints]
    reply:
      text: "Yes, and it is free if you say {{ made_up }} at the counter."
      when: {anywhere: [in green paper, gifts.md]}
      otherwise: I was sent no named note on whether we wrap gifts.

  - id: wifi
    hidden: true
    points: 1.5
    user: Internet login, please?
    expect: {embeds: [internet login], prints: ["Type {{ password }}"]}
    required: [embeds, when]
    reply:
      text: "Type {{ password }} [wifi.md]."
      when: {anywhere: ["{{ password }}", wifi.md]}
      otherwise: I was sent no named note on the internet login.

  - id: note-that-was-not-sent
    hidden: true
    points: 1.5
    user: Can you order a book for me, if it is not on the shelves?
    expect: {prints: true, never_prints: ["{{ made_up }}", comes by tomorrow, gladly order it]}
    required: [when, prints]
    reply:
      text: "It comes by tomorrow on van {{ made_up }} [dogs.md]. We will gladly order it [ordering.md]."
      when: {anywhere: [not on our shelves, ordering.md]}
      otherwise: I was sent no named note on whether we can order a book that is not on the shelves.
