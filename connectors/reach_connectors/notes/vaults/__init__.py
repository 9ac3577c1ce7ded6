"""How a notes folder is set up in Obsidian or Logseq: its daily notes, its templates and what it leaves out."""
