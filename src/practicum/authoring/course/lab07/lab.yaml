schema_version: 2
id: lab07
title: A web page for the shop
submit: {source: true}
timeout: 15
browser:
  client_directory: project/web
  viewport: {width: 900, height: 640}
  cases:
    - id: chat
      title: A customer chats, and a blank message is not sent
      points: 2
      steps:
        - {action: open, path: /}
        - {assert: text, selector: "#model", contains: course-browser-test-model}
        - {action: fill, selector: "#draft", value: "   "}
        - {action: press, selector: "#draft", key: Enter}
        - {action: fill, selector: "#draft", value: "Do you have Walden?"}
        - {action: click, selector: "#send"}
        - {assert: count, selector: "#messages li", equals: 2, required: true}
        - {assert: requests_only_to_harness, required: true}
        - {assert: no_console_errors, required: true}

    - id: markup
      title: A message stays text, whatever is in it
      points: 2
      steps:
        - {action: open, path: /}
        - {action: fill, selector: "#draft", value: Hello}
        - {action: click, selector: "#send"}
        - {assert: count, selector: "#messages li", equals: 2}
        - {action: fill, selector: "#draft", value: 'Is <img src="cover.png"> in stock?'}
        - {action: click, selector: "#send"}
        - {assert: count, selector: "#messages li", equals: 4}
        - {assert: count, selector: '#messages li:has-text("<img src=")', equals: 2, required: true}
        - {assert: no_console_errors, required: true}

    - id: export
      title: The conversation can be saved
      points: 2
      steps:
        - {action: open, path: /}
        - {action: fill, selector: "#draft", value: Hello}
        - {action: click, selector: "#send"}
        - {assert: count, selector: "#messages li", equals: 2}
        - {action: open, path: /}
        - {action: fill, selector: "#draft", value: Please keep Emma for me.}
        - {action: click, selector: "#send"}
        - assert: download
          selector: "#export"
          filename_contains: conversation-0002.zip
          contains: '"conversation_id": "conversation-0002"'  # in the ZIP's metadata.json
          required: true

    - id: title
      title: Markup in a first message does not run
      hidden: true
      viewport: {width: 360, height: 640}
      steps:
        - {action: open, path: /}
        - {action: fill, selector: "#draft", value: 'Hi <img src=x onerror="throw 1">'}
        - {action: click, selector: "#send"}
        - {assert: text, selector: "#title", contains: Hi <img, required: true}
        - {assert: no_console_errors, required: true}
