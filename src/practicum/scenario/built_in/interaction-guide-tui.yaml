# Lab 00: a tour for the workbench. `practicum init` refreshes this file.
schema_version: 1
test_suite: {lab_id: lab00, title: Interaction Guide, requires_harness: false}
scenario:
  id: internal.interaction-guide-tui
  version: 2.0.0
  title: Interaction Guide
  seed: 1
  model_alias: cit-course-simulator
  visibility: practice
  initial_state: welcome
  features: [chat, interactive-user-options]
defaults:
  timing: {ttft_ms: 400, tokens_per_second: 12, chunk_tokens: 2}
  context: {limit: 8192, reserved_completion: 512, accounting: approximate, overflow_policy: reject}
responses:
  hello:
    finish_reason: stop
    content: >-
      Welcome. I stand in for a language model, so that you can build and test programs that
      talk to one with no account, no network and no cost. Pick a topic from the menu.
  identity:
    finish_reason: stop
    content: >-
      No. Every reply that I give was written in a scenario file, and a graph of states decides
      which one comes next. My token counts and my speed are simulated too. What is real is the
      HTTP: a program that works with me speaks the same protocol as one that works with a
      hosted model.
  workspace:
    finish_reason: stop
    content: >-
      Your code lives in project/, and grows from lab to lab. Each lab has a folder under labs/
      with its scenario, its logs, its results and an evaluation.md for your own answers. specs/
      can hold a description of your computer.
  determinism:
    finish_reason: stop
    content: >-
      The same conversation always gets the same reply. So when a test fails, you can run it
      again and see the very same failure, and when it passes after a change, your change is the
      reason.
  harness:
    finish_reason: stop
    content: >-
      A harness is the program around a model. It reads the user's prompt, keeps the history,
      sends the request, runs any tools that the model asks for, and copes with errors. Yours
      goes in project/project_harness.py, in a function named run_harness(context).
  back:
    finish_reason: stop
    content: >-
      Back at the list of topics.
  off_script:
    finish_reason: stop
    content: >-
      I only know the lines in my scenario, and that is not one of them. Choose from the menu.
  grading:
    finish_reason: stop
    content: >-
      Each step starts your harness and hands it prompts. The checks look at the requests that
      really reach me, and at any files that the lab asks for. A step's points are shared among
      its checks, so partly right work earns part of the marks.
  tools:
    finish_reason: stop
    content: >-
      F2 is the Dashboard, which always names your next step. F3, F4 and F5 are for talking,
      testing and evidence. The left and right arrows change screen too, and F1 lists every key.
  talk:
    finish_reason: stop
    content: >-
      Guided Interaction is this menu: you choose a prompt and I answer from the lab's scenario.
      Press a to see the same conversation from the server's side. Press g on any screen to come
      back to this tour. F6 connects to a live model, for free chat.
  test:
    finish_reason: stop
    content: >-
      Press t to run the lab's steps against your harness. On F4, move to a failed step to see
      what was expected, what your harness sent and a hint. F5 lists what the server recorded.
  package:
    finish_reason: stop
    content: >-
      Run the full test, answer the questions in the lab's evaluation.md, then press z to make
      the ZIP. It asks for your name and shows the path of the file to upload.
  goodbye:
    finish_reason: stop
    content: >-
      Good luck. The Dashboard will take you through the rest of this lab, one step at a time.
states:
  welcome:
    allow_self_loop: true
    transitions:
      - id: start-tour
        priority: 20
        match: {role: user}
        option:
          id: start
          label: Start the tour
          prompt: Hello! Please show me around.
        response: hello
        next_state: topics
      - id: ask-identity
        priority: 10
        match: {role: user}
        option:
          id: identity
          label: Are you a real model?
          prompt: Are you a real language model?
        response: identity
        next_state: welcome
      - {id: welcome-other, priority: 0, match: {fallback: true}, response: off_script, next_state: welcome}
  topics:
    allow_self_loop: true
    transitions:
      - id: ask-workspace
        priority: 60
        match: {role: user}
        option:
          id: workspace
          label: Where my files go
          prompt: What are the folders in my workspace for?
        response: workspace
        next_state: topics
      - id: ask-harness
        priority: 50
        match: {role: user}
        option:
          id: harness
          label: What I will build
          prompt: What is a harness?
        response: harness
        next_state: topics
      - id: ask-determinism
        priority: 40
        match: {role: user}
        option:
          id: determinism
          label: Why replies never change
          prompt: Why do you always answer the same way?
        response: determinism
        next_state: topics
      - id: ask-grading
        priority: 30
        match: {role: user}
        option:
          id: grading
          label: How labs are graded
          prompt: How is my work graded?
        response: grading
        next_state: topics
      - id: open-tools
        priority: 20
        match: {role: user}
        option:
          id: tools
          label: The screens
          prompt: What do the screens do?
        response: tools
        next_state: tools
      - id: finish-tour
        priority: 10
        match: {role: user}
        option:
          id: finish
          label: Finish
          prompt: Thanks, I am ready to begin.
        response: goodbye
        next_state: finished
      - {id: topics-other, priority: 0, match: {fallback: true}, response: off_script, next_state: topics}
  tools:
    allow_self_loop: true
    transitions:
      - id: ask-workbench
        priority: 40
        match: {role: user}
        option:
          id: workbench
          label: Workbench (F3)
          prompt: What can I do on the Workbench?
        response: talk
        next_state: tools
      - id: ask-tests
        priority: 30
        match: {role: user}
        option:
          id: tests
          label: Tests (F4) and Evidence (F5)
          prompt: How do I test my harness?
        response: test
        next_state: tools
      - id: ask-package
        priority: 20
        match: {role: user}
        option:
          id: package
          label: Handing in
          prompt: How do I hand in a lab?
        response: package
        next_state: tools
      - id: back-to-topics
        priority: 10
        match: {role: user}
        option:
          id: back
          label: Back to the topics
          prompt: Take me back to the topics.
        response: back
        next_state: topics
      - {id: tools-other, priority: 0, match: {fallback: true}, response: off_script, next_state: tools}
  finished: {terminal: true}
