"""What the server holds for each user: the open document, its history, and the pages' state."""
