"""From bytes to a Page, whether they are HTML, a PDF or plain text. `reading.read_page` is the way in."""
