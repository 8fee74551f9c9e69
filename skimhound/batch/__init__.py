"""From the rows of sources to pages and verdicts, for the commands that take a SOURCE."""
