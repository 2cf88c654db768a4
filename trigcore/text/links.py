"""What both PAN systems take out of a text as a web address."""

# It ends where prose might begin, even if no space comes first. For `re.ASCII | re.IGNORECASE`.
LINK_PATTERN = r"(?:https?://|www\.)(?:[\w/.?=&%#~+:@]|-(?!-))+"
