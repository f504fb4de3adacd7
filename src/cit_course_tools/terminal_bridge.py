from practicum.tui.editor.terminal import main

if __name__ == "__main__":
    raise SystemExit(main())
