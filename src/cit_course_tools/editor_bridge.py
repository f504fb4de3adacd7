from practicum.tui.editor.bridge import main

if __name__ == "__main__":
    raise SystemExit(main())
