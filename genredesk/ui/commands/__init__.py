"""The menus. Each module adds one family of commands to the window."""
