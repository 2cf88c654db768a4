"""Files that their names show to hold no story, in a folder or a zip."""

import re

# Resource forks, locks, scratch files, recycle bins, and libraries' and e-readers' own records.
METADATA = re.compile(
    r"(\._|\.#|\.~lock\.|~\$).*|__macosx|\$recycle\.bin|system volume information|icon\r"
    r"|\.(git[a-z]*|hg|svn|caltrash|calnotes|trash(es|-\d+)?|ds_store|directory|localized|nomedia)"
    r"|\..*\.(new|sorted|swp)|itunesartwork|metadata[\w-]*\.json"
    r"|.*\.(opf|ncx|db|sqlite|calibre|plist|ini|sdr|apnx|mbp|lua)",
    re.IGNORECASE | re.DOTALL,
)
PICTURES = {
    *(".avif", ".bmp", ".gif", ".heic", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".tif", ".tiff"),
    ".webp",
}
MEDIA = {
    *(".aac", ".flac", ".m4a", ".m4b", ".mp3", ".ogg", ".opus", ".wav"),
    *(".avi", ".mkv", ".mov", ".mp4", ".webm"),
    *(".css", ".js", ".otf", ".ttf", ".woff", ".woff2"),
}
