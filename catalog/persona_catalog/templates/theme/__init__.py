"""The MkDocs theme. It hands each page to `pages/frame.html`, where text is escaped."""
