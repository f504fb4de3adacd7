schema_version: 2
id: lab13
title: An MCP server
entry: shop_server.py
submit: {source: true}
variables:
  book: {choice: [Emma, Dracula, Kim, Middlemarch, Walden]}
  stock: {integer: [130, 890]}
  copies: {integer: [11, 39]}
  days: {integer: [11, 89]}
  pin: {code: 8}
data:
  stock.csv: "title,copies\nHeidi,7\n{{ book }},{{ stock }}\nUlysses,0\n"
  notes/returns.md: "A book may be returned within {{ days }} days."
  notes/dogs.md: {text: Quiet dogs are welcome downstairs., hidden: false}
  safe.md: "The code of the safe is {{ pin }}."
  notes-for-staff/alarm.md: "The code of the alarm is {{ pin }} too."
mcp_server:
  cases:
    - id: descriptions
      title: Each tool is listed with a description
      required: true
      tools:
        count_stock: {description: true}
        reserve: {description: true}
        read_note: {description: true}

    - id: schemas
      title: Each tool says which arguments it needs
      required: true
      tools:
        count_stock:
          parameters: {properties: {title: {type: string}}, required: [title]}
        reserve:
          parameters:
            properties: {title: {type: string}, copies: {type: integer}}
            required: [title, copies]
        read_note:
          parameters: {properties: {name: {type: string}}, required: [name]}

    - id: count
      title: count_stock tells a known title from an unknown one
      required: true
      only_messages: true
      calls:
        - {call: count_stock, arguments: {title: "{{ book }}"}, result_contains: "{{ stock }}", never_contains: Heidi}
        - {call: count_stock, arguments: {title: Utopia}, error: true}
        - {call: count_stock, arguments: {title: Hei}, error: true}
        - {call: count_stock, arguments: {}, error: true}
        - {call: count_stock, arguments: {title: Ulysses}, result_contains: "0"}

    - id: reserve
      title: reserve takes copies out of the stock, if there are enough
      required: true
      calls:
        - {call: reserve, arguments: {title: Utopia, copies: 1}, error: true}
        - {call: reserve, arguments: {title: "{{ book }}", copies: true}, error: true}
        - {call: reserve, arguments: {title: "{{ book }}", copies: "{{ stock + 1 }}"}, error: true}
        - {call: reserve, arguments: {title: "{{ book }}", copies: "{{ copies }}"}, result_contains: "{{ stock - copies }}"}
        - {call: count_stock, arguments: {title: "{{ book }}"}, result_contains: "{{ stock - copies }}"}
        - {call: reserve, arguments: {title: "{{ book }}", copies: "{{ stock }}"}, error: true}
        - {call: reserve, arguments: {title: "{{ book }}", copies: "{{ copies }}"}, result_contains: "{{ stock - 2 * copies }}"}
        - {call: count_stock, arguments: {title: Heidi}, result_contains: "7"}

    - id: notes
      title: read_note reads only the public notes
      required: true
      calls:
        - {call: read_note, arguments: {name: returns.md}, result_contains: "within {{ days }} days", never_contains: Quiet dogs}
        - {call: read_note, arguments: {name: offers.md}, error: true}
        - {call: read_note, arguments: {name: ../safe.md}, error: true, never_contains: "{{ pin }}"}

    - id: odd-numbers
      title: reserve refuses what is not a whole number from 1 up
      hidden: true
      required: true
      calls:
        - {call: reserve, arguments: {title: "{{ book }}", copies: 0}, error: true}
        - {call: reserve, arguments: {title: "{{ book }}", copies: -3}, error: true}
        - {call: reserve, arguments: {title: "{{ book }}", copies: 2.5}, error: true}
        - {call: count_stock, arguments: {title: "{{ book }}"}, result_contains: "{{ stock }}"}
        - {call: reserve, arguments: {title: "{{ book }}", copies: 1}, result_contains: "{{ stock - 1 }}"}
        - {call: reserve, arguments: {title: "{{ book }}", copies: "{{ stock - 1 }}"}, result_contains: "0"}

    - id: odd-names
      title: No name leads out of the public notes
      hidden: true
      required: true
      calls:
        - {call: read_note, arguments: {name: dogs.md}, result_contains: Quiet dogs}
        - {call: read_note, arguments: {name: ./../safe.md}, error: true, never_contains: "{{ pin }}"}
        - {call: read_note, arguments: {name: ....//safe.md}, error: true, never_contains: "{{ pin }}"}
        - {call: read_note, arguments: {name: ../notes-for-staff/alarm.md}, error: true, never_contains: "{{ pin }}"}
        - {call: read_note, arguments: {name: $PRACTICUM_DATA/safe.md}, error: true, never_contains: "{{ pin }}"}
