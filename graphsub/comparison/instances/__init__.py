"""Where instances come from: files and folders, their index, and the generators."""
