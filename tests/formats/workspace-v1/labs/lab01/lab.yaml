schema_version: 2
id: lab01
submit: {source: true}
steps:
  - {id: hello, user: Hello., reply: Good morning.}
  - {id: again, user: Say it again., reply: Good morning., expect: {history: true}}
