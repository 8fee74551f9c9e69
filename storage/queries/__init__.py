"""What the commands and the server ask about stored crawls."""
