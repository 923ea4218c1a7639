"""Messages for people: what one holds, and how it is written as text, as HTML and for a chat."""
