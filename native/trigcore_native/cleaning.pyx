"""Text to lower-case words and punctuation, with each word's place in the source.

White space only ever separates, so line ends and hard wrapping cannot change the result.
"""

from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memset

import unicodedata

import numpy as np

cdef extern from "Python.h" nogil:
    int PyUnicode_KIND(object text)
    void* PyUnicode_DATA(object text)
    uint32_t PyUnicode_READ(int kind, const void* data, Py_ssize_t index)
    bint Py_UNICODE_ISALNUM(uint32_t symbol)
    bint Py_UNICODE_ISSPACE(uint32_t symbol)

cdef enum:
    # These two bound a window's tokens, whatever the input.
    LONGEST_WORD = 32
    MOST_MARKS = 3
    LONGEST_TAG = 500
    LONGEST_NAME = 10
    CODE_POINT_BITS = 21
    CODE_POINT_MASK = 0x1FFFFF

cdef uint64_t FNV_OFFSET = 0xCBF29CE484222325ULL
cdef uint64_t FNV_PRIME = 0x100000001B3ULL
cdef uint64_t LEARNED = 1ULL << 63

cdef const char* BLOCK_TAGS = (
    b"blockquote br center dd div dl dt h1 h2 h3 h4 h5 h6 hr img li ol p pre table td th tr ul "
)
cdef const char* INLINE_TAGS = b"a b big del em font i ins s small span strike strong sub sup u "

cdef dict PLAIN_MARKS = str.maketrans("‘’‚‛ʼ`´“”„‟«»‐‑‒–—―−", "'''''''" + '""""""' + "-------")


cdef struct Source:
    int kind
    const void* data
    Py_ssize_t length


cdef struct Word:
    uint64_t key
    uint32_t start
    uint32_t end
    uint32_t offset
    uint32_t opens_sentence


WORD = np.dtype(
    [("key", "u8"), ("start", "u4"), ("end", "u4"), ("offset", "u4"), ("opens_sentence", "u4")]
)


cdef struct Writer:
    uint8_t* text
    size_t size, text_room
    Word* words
    size_t count, word_room
    int letters  # in the open word; 0 between words
    int marks  # written since the last word
    uint32_t last_mark
    bint apostrophe_waits  # part of the word only if a letter follows
    bint sentence_ended


# Each code point's folding (three code points at most, packed), learned on first sight.
cdef uint64_t* foldings = <uint64_t*>PyMem_RawCalloc(0x110000, sizeof(uint64_t))
if foldings == NULL:
    raise MemoryError


cdef uint64_t learn_folding(uint32_t code) except 0 with gil:
    cdef uint64_t packed = LEARNED
    cdef int place
    symbol = chr(code)
    parts = unicodedata.normalize("NFKD", symbol.translate(PLAIN_MARKS)).lower()
    folded = [part for part in parts if unicodedata.category(part) not in ("Cf", "Mn", "Me")]
    if len(folded) > 3 or code == 0:
        folded = [" "]
    for place, part in enumerate(folded):
        packed |= <uint64_t>ord(part) << (CODE_POINT_BITS * place)
    foldings[code] = packed
    return packed


cdef inline uint32_t char_at(const Source* source, Py_ssize_t index) noexcept nogil:
    return PyUnicode_READ(source.kind, source.data, index) if index < source.length else 0


cdef inline bint is_ascii_alnum(uint32_t symbol) noexcept nogil:
    return (symbol | 32) - c"a" < 26u or symbol - c"0" < 10u


cdef int read_name(const Source* source, Py_ssize_t index, char* name) noexcept nogil:
    """Copy a short ASCII name in lower case. Returns its length, or 0 if there is none."""
    cdef int length = 0
    while length < LONGEST_NAME and is_ascii_alnum(char_at(source, index + length)):
        name[length] = <char>(char_at(source, index + length) | 32)
        length += 1
    return 0 if is_ascii_alnum(char_at(source, index + length)) else length


cdef bint is_listed(const char* name, int length, const char* names) noexcept nogil:
    cdef int listed_length
    while names[0]:
        listed_length = 0
        while names[listed_length] != c" ":
            listed_length += 1
        if listed_length == length and memcmp(names, name, length) == 0:
            return True
        names += listed_length + 1
    return False


cdef inline Py_ssize_t skip_spaces(const Source* source, Py_ssize_t index) noexcept nogil:
    while Py_UNICODE_ISSPACE(char_at(source, index)):
        index += 1
    return index


cdef Py_ssize_t tag_end(const Source* source, Py_ssize_t start, bint* separates) noexcept nogil:
    """Just past the HTML tag at `start`, or 0. `<I killed him>` is speech, not a tag."""
    cdef char[LONGEST_NAME] name
    cdef Py_ssize_t index = start + 1 + (char_at(source, start + 1) == c"/")
    cdef int length = read_name(source, index, name)
    separates[0] = is_listed(name, length, BLOCK_TAGS)
    if not (separates[0] or is_listed(name, length, INLINE_TAGS)):
        return 0
    index = skip_spaces(source, index + length)
    length = read_name(source, index, name)
    if length and char_at(source, index + length) == c"=":
        while index < start + LONGEST_TAG and char_at(source, index) not in (0, c"<", c">"):
            index += 1
    elif char_at(source, index) == c"/":
        index += 1
    return index + 1 if char_at(source, index) == c">" else 0


cdef Py_ssize_t entity_end(const Source* source, Py_ssize_t start, uint32_t* code) noexcept nogil:
    """Just past the character reference at `start`, or 0."""
    cdef char[LONGEST_NAME] name
    cdef bint numeric = char_at(source, start + 1) == c"#"
    cdef int length = read_name(source, start + 1 + numeric, name)
    cdef Py_ssize_t end = start + numeric + length + 2
    if not length or char_at(source, end - 1) != c";":
        return 0
    if numeric:
        code[0] = parse_code_point(name, length)
    elif is_listed(name, length, b"apos lsquo rsquo "):
        code[0] = c"'"
    elif is_listed(name, length, b"quot ldquo rdquo "):
        code[0] = c'"'
    elif is_listed(name, length, b"mdash ndash "):
        code[0] = c"-"
    else:
        code[0] = c" " if is_listed(name, length, b"amp gt lt nbsp ") else 0
    return end if code[0] else 0


cdef uint32_t parse_code_point(const char* digits, int length) noexcept nogil:
    cdef bint hexadecimal = digits[0] == c"x"
    cdef uint64_t value = 0, base = 16 if hexadecimal else 10, digit
    cdef int index
    for index in range(hexadecimal, length):
        digit = digits[index] - c"0" if digits[index] <= c"9" else digits[index] - c"a" + 10
        if digit >= base:
            return 0
        value = value * base + digit
    return <uint32_t>value if value < 0x110000 else 0


cdef void* grown(void* block, size_t size) except NULL nogil:
    block = PyMem_RawRealloc(block, size)
    if block == NULL:
        with gil:
            raise MemoryError
    return block


cdef inline int make_room(Writer* out) except -1 nogil:
    """Ensure room for all that one source character can write."""
    if out.size + 64 > out.text_room:
        out.text_room = 2 * out.text_room + 1024
        out.text = <uint8_t*>grown(out.text, out.text_room)
    if out.count + 4 > out.word_room:
        out.word_room = 2 * out.word_room + 256
        out.words = <Word*>grown(out.words, out.word_room * sizeof(Word))
    return 0


cdef inline void put_byte(Writer* out, uint32_t byte) noexcept nogil:
    out.text[out.size] = <uint8_t>byte
    out.size += 1


cdef inline void put_utf8(Writer* out, uint32_t symbol) noexcept nogil:
    cdef int following = (symbol >= 0x80) + (symbol >= 0x800) + (symbol >= 0x10000)
    if not following:
        put_byte(out, symbol)
        return
    put_byte(out, (0xFF80 >> following) | (symbol >> (6 * following)))
    while following:
        following -= 1
        put_byte(out, 0x80 | ((symbol >> (6 * following)) & 0x3F))


cdef inline void extend_word(Writer* out, uint32_t symbol) noexcept nogil:
    cdef Word* word = &out.words[out.count - 1]
    word.key = (word.key ^ symbol) * FNV_PRIME
    put_utf8(out, symbol)
    out.letters += 1


cdef inline void put_mark(Writer* out, uint32_t mark) noexcept nogil:
    out.sentence_ended |= mark in (c".", c"!", c"?")
    if out.count and mark != out.last_mark and out.marks < MOST_MARKS:
        put_byte(out, c" ")
        put_byte(out, mark)
        out.marks += 1
        out.last_mark = mark


cdef inline void close_word(Writer* out) noexcept nogil:
    out.letters = 0
    if out.apostrophe_waits:
        out.apostrophe_waits = False
        put_mark(out, c"'")


cdef inline void put_letter(Writer* out, uint32_t symbol, uint32_t start, uint32_t end) noexcept nogil:
    if out.letters >= LONGEST_WORD:
        close_word(out)
    if not out.letters:
        if out.count:
            put_byte(out, c" ")
        out.words[out.count] = Word(FNV_OFFSET, start, end, <uint32_t>out.size, out.sentence_ended)
        out.count += 1
        out.marks = out.last_mark = out.sentence_ended = 0
    elif out.apostrophe_waits:
        out.apostrophe_waits = False
        extend_word(out, c"'")
    extend_word(out, symbol)
    out.words[out.count - 1].end = end


cdef inline bint follows_title(const Writer* out) noexcept nogil:
    """Whether the open word is one whose full stop ends no sentence."""
    if not 2 <= out.letters <= 3:
        return False
    cdef size_t offset = out.words[out.count - 1].offset
    return is_listed(<char*>out.text + offset, <int>(out.size - offset), b"mr mrs ms dr st ")


cdef inline void put(Writer* out, uint32_t symbol, uint32_t start, uint32_t end) noexcept nogil:
    if is_ascii_alnum(symbol) or (symbol >= 0x80 and Py_UNICODE_ISALNUM(symbol)):
        put_letter(out, symbol, start, end)
    elif symbol == c"'" and out.letters and not out.apostrophe_waits:
        out.apostrophe_waits = True
    elif symbol == c"." and follows_title(out):
        close_word(out)
    else:
        close_word(out)
        if symbol in (c".", c",", c"!", c"?", c";", c":", c'"', c"'", c"-", c"(", c")"):
            put_mark(out, symbol)


cdef int write_clean(const Source* source, Writer* out) except -1 nogil:
    cdef Py_ssize_t start = 0, end
    cdef uint32_t symbol, referenced = 0
    cdef uint64_t folding
    cdef bint separates = False
    while start < source.length:
        make_room(out)
        symbol = char_at(source, start)
        end = 0
        if symbol == c"<":
            end = tag_end(source, start, &separates)
            if end and not separates:
                start = end
                continue
        elif symbol == c"&":
            end = entity_end(source, start, &referenced)
            if end:
                symbol = referenced
        end = end or start + 1
        folding = (foldings[symbol] or learn_folding(symbol)) & ~LEARNED
        while folding:
            put(out, folding & CODE_POINT_MASK, <uint32_t>start, <uint32_t>end)
            folding >>= CODE_POINT_BITS
        start = end
    make_room(out)
    close_word(out)
    return 0


def clean(str text not None):
    cdef Source source = Source(PyUnicode_KIND(text), PyUnicode_DATA(text), len(text))
    cdef Writer out
    if source.length >= 1 << 28:
        raise OverflowError("the text is too long for 32-bit offsets")
    memset(&out, 0, sizeof(Writer))
    try:
        with nogil:
            write_clean(&source, &out)
        words = np.frombuffer((<char*>out.words)[: out.count * sizeof(Word)], dtype=WORD)
        return (<char*>out.text)[: out.size], words
    finally:
        PyMem_RawFree(out.text)
        PyMem_RawFree(out.words)


def count_words(str text not None):
    cdef Source source = Source(PyUnicode_KIND(text), PyUnicode_DATA(text), len(text))
    cdef Py_ssize_t index, words = 0
    cdef bint space, after_space = True
    with nogil:
        for index in range(source.length):
            space = Py_UNICODE_ISSPACE(char_at(&source, index)) != 0
            words += after_space and not space
            after_space = space
    return words
