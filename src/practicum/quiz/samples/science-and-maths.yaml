# A sample with notes on every question, so that it is simulated without a model.
# The difficulties are model-labelled guesses: no real class has sat this quiz.
title: Science and maths, grade 6 (sample)
grade: 6
questions:
  - id: freeze
    subject: science
    text: What does water become when it freezes?
    options: [Steam, Ice, Salt, Air]
    key: B
    difficulty: very easy
    misconceptions:
      A: Mixes up freezing and boiling
      C: Thinks water turns into a different substance
      D: Thinks matter disappears when it changes state

  - id: seasons
    subject: science
    text: Why is it warmer in summer than in winter?
    options:
      - Earth is closer to the Sun
      - The Sun gives off more heat
      - That half of Earth leans toward the Sun
      - There are fewer clouds to block the Sun
    key: C
    difficulty: hard
    misconceptions:
      A: Thinks seasons come from Earth's distance from the Sun
      B: Thinks the Sun itself changes through the year
      D: Mixes up weather and seasons

  - id: puddle
    subject: science
    text: A puddle dries up on a warm day. What happened to the water?
    options:
      - It went into the air as a gas
      - It stopped existing
      - It turned into dust
      - It boiled
    key: A
    difficulty: easy
    misconceptions:
      B: Thinks matter disappears when it changes state
      C: Thinks water turns into a different substance
      D: Thinks water must boil to become a gas

  - id: tree
    subject: science
    text: Where does most of the wood in a tree come from?
    options: [Minerals in the soil, Light from the Sun, Food from its roots, A gas in the air]
    key: D
    difficulty: very hard
    misconceptions:
      A: Thinks plants are built from soil
      B: Thinks light is a kind of matter
      C: Thinks plants take in food as animals do

  - id: add-fractions
    subject: maths
    text: What is 1/2 + 1/3?
    options: [2/5, 1/6, 5/6, 1/5]
    key: C
    difficulty: hard
    misconceptions:
      A: Adds the tops and the bottoms of fractions
      B: Multiplies when asked to add
      D: Adds only the bottoms of fractions

  - id: add-eighths
    subject: maths
    text: What is 3/8 + 2/8?
    options: [5/8, 5/16, 6/64, 1/8]
    key: A
    difficulty: 70% right
    misconceptions:
      B: Adds the tops and the bottoms of fractions
      C: Multiplies when asked to add
      D: Subtracts when asked to add

  - id: decimals
    subject: maths
    text: Which number is the largest?
    options: ["0.125", "0.5", "0.35", "0.72"]
    key: D
    difficulty: medium
    misconceptions:
      A: Thinks a longer decimal is larger
      B: Thinks a shorter decimal is larger
      C: Compares decimals by their last digit

  - id: area
    subject: maths
    text: A rug is 5 meters long and 3 meters wide. What is its area, in square meters?
    options: [8, 15, 16, 30]
    key: B
    difficulty: medium
    misconceptions:
      A: Adds when asked to multiply
      C: Mixes up area and perimeter
      D: Doubles the product, as if for a perimeter
