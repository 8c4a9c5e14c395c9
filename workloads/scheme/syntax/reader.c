#include "workloads/scheme/syntax/reader.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef enum opening_kind {
    OPEN_LIST,
    OPEN_VECTOR,
    OPEN_BYTES,
    OPEN_QUOTE,
    OPEN_COMMENT,
    OPEN_LABEL
} opening_kind;
typedef enum dot_state { NO_DOT, AFTER_DOT, AFTER_TAIL } dot_state;

typedef struct label {
    struct label *children[2]; /* a trie on the bits of the number */
    datum *datum;
    bool was_used;
} label;

/* A datum that has begun and waits for its parts. */
typedef struct opening {
    struct opening *outer;
    opening_kind kind;
    dot_state dot;
    int32_t closer;
    site where;
    datum *first, *last;
    label *label;
} opening;

typedef struct reader {
    stream *from;
    uint32_t file;
    arena *memory;
    opening *open, *spare;
    label *labels;
    char *token;
    size_t token_length, token_room;
    site start; /* of the token */
} reader;

static datum *make(reader *self, datum contents) {
    datum *made = arena_take(self->memory, sizeof *made);
    *made = contents;
    made->where = self->start;
    return made;
}

static datum *make_immediate(reader *self, gc_value value) {
    return make(self, (datum){DATUM_IMMEDIATE, .value = value});
}

static bool is_one_of(int32_t code, const char *set) {
    return code > 0 && code < 0x80 && strchr(set, code);
}

static bool is_delimiter(int32_t code) {
    return code == STREAM_END || is_one_of(code, "()[]\";|") || (code >= 0 && char_is_space((uint32_t)code));
}

static int32_t next_char(reader *self) {
    const int32_t code = stream_next(self->from);
    if (code == STREAM_NOT_UTF8) refuse((site){self->file, self->from->line}, "the text is not in UTF-8");
    return code;
}

static bool skip(reader *self, int32_t code) {
    return stream_peek(self->from) == code && stream_next(self->from) == code;
}

static void add_to_token(reader *self, uint32_t code) {
    if (self->token_length + UTF8_MOST_BYTES >= self->token_room) {
        self->token_room = 2 * self->token_room + 64;
        char *larger = arena_take(self->memory, self->token_room);
        self->token = self->token ? memcpy(larger, self->token, self->token_length) : larger;
    }
    self->token_length += utf8_encode(code, self->token + self->token_length);
    self->token[self->token_length] = '\0';
}

static void start_token(reader *self) {
    self->token_length = 0;
    add_to_token(self, 0);
    self->token_length = 0;
}

static void read_token(reader *self, int32_t first, bool folds_case) {
    start_token(self);
    for (int32_t code = first;; code = next_char(self)) {
        if (code == 0) refuse(self->start, "a zero byte: the text is not in UTF-8");
        add_to_token(self, folds_case ? char_foldcase((uint32_t)code) : (uint32_t)code);
        if (is_delimiter(stream_peek(self->from))) return;
    }
}

static uint32_t read_hex_escape(reader *self) {
    int64_t value = 0;
    int32_t code = next_char(self);
    do {
        if (!is_one_of(code, "0123456789abcdefABCDEF") || value >> 32)
            refuse(self->start, "\\x must be followed by hexadecimal digits and a semicolon");
        value = 16 * value + (isdigit(code) ? code - '0' : tolower(code) - 'a' + 10);
    } while ((code = next_char(self)) != ';');
    if (!is_scalar_value(value)) refuse(self->start, "\\x%llx; is not a character", (long long)value);
    return (uint32_t)value;
}

static void read_escape(reader *self) {
    static const char letters[] = "abtnr\"\\|", meanings[] = "\a\b\t\n\r\"\\|";
    int32_t code = next_char(self);
    if (is_one_of(code, letters))
        add_to_token(self, (uint32_t)meanings[strchr(letters, code) - letters]);
    else if (code == 'x' || code == 'X')
        add_to_token(self, read_hex_escape(self));
    else {
        while (code == ' ' || code == '\t') code = next_char(self);
        if (code == '\r')
            skip(self, '\n');
        else if (code != '\n')
            refuse((site){self->file, self->from->line}, "unknown escape after a backslash");
        while (skip(self, ' ') || skip(self, '\t')) continue;
    }
}

static void read_quoted(reader *self, int32_t closer) {
    start_token(self);
    for (int32_t code; (code = next_char(self)) != closer;) {
        if (code == STREAM_END) refuse(self->start, "this %c is never closed", closer);
        if (code == '\\')
            read_escape(self);
        else if (code != '\r')
            add_to_token(self, (uint32_t)code);
        else if (stream_peek(self->from) != '\n')
            add_to_token(self, '\n');
    }
}

static void skip_block_comment(reader *self) {
    for (size_t depth = 1; depth > 0;) {
        const int32_t code = stream_next(self->from);
        if (code == STREAM_END) refuse(self->start, "this #| is never closed");
        if (code == '|' && skip(self, '#'))
            depth--;
        else if (code == '#' && skip(self, '|'))
            depth++;
    }
}

static void skip_line(reader *self) {
    for (int32_t code = 0; code != STREAM_END && code != '\n' && code != '\r';)
        code = stream_next(self->from);
}

static datum *read_character(reader *self) {
    const int32_t first = next_char(self);
    if (first == STREAM_END) refuse(self->start, "the text ends after #\\");
    if (is_delimiter(first) || is_delimiter(stream_peek(self->from)))
        return make_immediate(self, gc_from_char((uint32_t)first));
    read_token(self, first, false);
    int64_t code = char_named(self->token);
    if (first == 'x' && strspn(self->token + 1, "0123456789abcdefABCDEF") == self->token_length - 1)
        code = strtoll(self->token + 1, NULL, 16);
    if (!is_scalar_value(code)) refuse(self->start, "unknown character #\\%.40s", self->token);
    return make_immediate(self, gc_from_char((uint32_t)code));
}

static datum *token_as_number(reader *self) {
    if (!is_one_of(self->token[0], "0123456789+-.#")) return NULL;
    const number parsed = number_parse(self->token, 10);
    if (parsed.kind == NUMBER_MALFORMED) return NULL;
    if (parsed.kind == NUMBER_EXACT && parsed.denominator == 1)
        return make_immediate(self, gc_from_int(parsed.numerator));
    return make(self, (datum){DATUM_NUMBER, .number = memcpy(arena_take(self->memory, sizeof parsed), &parsed,
                                                             sizeof parsed)});
}

static datum *token_as_name(reader *self) {
    return make(self, (datum){DATUM_NAME, .name = name_of_bytes(self->token, self->token_length)});
}

static datum *begin(reader *self, opening contents) {
    opening *fresh = self->spare ? self->spare : arena_take(self->memory, sizeof *fresh);
    self->spare = fresh->outer;
    *fresh = contents;
    fresh->outer = self->open;
    fresh->where = self->start;
    self->open = fresh;
    return NULL;
}

static opening finish(reader *self) {
    opening *done = self->open;
    self->open = done->outer;
    done->outer = self->spare;
    self->spare = done;
    return *done;
}

static datum *begin_quote(reader *self, const char *keyword) {
    return begin(self, (opening){.kind = OPEN_QUOTE,
                                 .first = make(self, (datum){DATUM_NAME, .name = name_of(keyword)})});
}

static label *label_numbered(reader *self, uint64_t number_of_label) {
    label **link = &self->labels;
    for (uint64_t rest = number_of_label + 1;; link = &(*link)->children[rest & 1], rest >>= 1) {
        if (!*link) *link = arena_take(self->memory, sizeof **link);
        if (rest == 1) return *link;
    }
}

static datum *read_label(reader *self) {
    uint64_t value = 0;
    int32_t code;
    while (is_one_of(code = next_char(self), "0123456789") && value >> 56 == 0)
        value = 10 * value + (uint64_t)(code - '0');
    label *found = label_numbered(self, value);
    if (code == '=') {
        found->datum = make(self, (datum){DATUM_UNFINISHED});
        found->was_used = false;
        return begin(self, (opening){.kind = OPEN_LABEL, .label = found});
    }
    if (code != '#') refuse(self->start, "a label must end with = or #");
    if (!found->datum) refuse(self->start, "the label #%llu# is not defined", (unsigned long long)value);
    found->was_used = true;
    return found->datum;
}

static datum *read_after_hash(reader *self) {
    if (skip(self, '(')) return begin(self, (opening){.kind = OPEN_VECTOR, .closer = ')'});
    if (skip(self, ';')) return begin(self, (opening){.kind = OPEN_COMMENT});
    if (skip(self, '\\')) return read_character(self);
    if (is_one_of(stream_peek(self->from), "0123456789")) return read_label(self);
    if (skip(self, '|')) {
        skip_block_comment(self);
        return NULL;
    }
    read_token(self, '#', true);
    const char *word = self->token + 1;
    if (!strcmp(word, "t") || !strcmp(word, "true")) return make_immediate(self, TRUE);
    if (!strcmp(word, "f") || !strcmp(word, "false")) return make_immediate(self, FALSE);
    if ((!strcmp(word, "u8") || !strcmp(word, "vu8")) && skip(self, '('))
        return begin(self, (opening){.kind = OPEN_BYTES, .closer = ')'});
    if (!strcmp(word, "!fold-case") || !strcmp(word, "!no-fold-case"))
        self->from->folds_case = word[1] == 'f';
    else if (word[0] == '!' && (word[1] == '/' || !word[1]) && self->start.line == 1)
        skip_line(self);
    else if (strcmp(word, "!r6rs") != 0 && strcmp(word, "!r7rs") != 0) {
        datum *parsed = token_as_number(self);
        if (!parsed) refuse(self->start, "unknown syntax %.40s", self->token);
        return parsed;
    }
    return NULL;
}

static datum *close_list(reader *self, int32_t closer) {
    if (!self->open || self->open->closer != closer || self->open->dot == AFTER_DOT)
        refuse(self->start, "unexpected %c", closer);
    const opening done = finish(self);
    self->start = done.where;
    datum *list = done.first ? done.first : make_immediate(self, EMPTY_LIST);
    if (done.last && done.dot == NO_DOT) done.last->cdr = make_immediate(self, EMPTY_LIST);
    list->where = done.where;
    if (done.kind == OPEN_LIST) return list;
    return make(self, (datum){done.kind == OPEN_VECTOR ? DATUM_VECTOR : DATUM_BYTES, .elements = list});
}

static datum *read_atom(reader *self, int32_t first) {
    read_token(self, first, self->from->folds_case);
    if (strcmp(self->token, ".") != 0) {
        datum *parsed = token_as_number(self);
        return parsed ? parsed : token_as_name(self);
    }
    opening *open = self->open;
    if (!open || open->kind != OPEN_LIST || !open->first || open->dot != NO_DOT)
        refuse(self->start, "unexpected dot");
    open->dot = AFTER_DOT;
    return NULL;
}

/* Null for what completes no datum. */
static datum *read_piece(reader *self, int32_t code) {
    switch (code) {
    case '(':
    case '[':
        return begin(self, (opening){.kind = OPEN_LIST, .closer = code == '(' ? ')' : ']'});
    case ')':
    case ']':
        return close_list(self, code);
    case '\'':
        return begin_quote(self, "quote");
    case '`':
        return begin_quote(self, "quasiquote");
    case ',':
        return begin_quote(self, skip(self, '@') ? "unquote-splicing" : "unquote");
    case '#':
        return read_after_hash(self);
    case ';':
        skip_line(self);
        return NULL;
    case '|':
        read_quoted(self, code);
        return token_as_name(self);
    case '"':
        read_quoted(self, code);
        return make(self, (datum){DATUM_STRING, .length = self->token_length,
                                  .text = memcpy(arena_take(self->memory, self->token_length + 1),
                                                 self->token, self->token_length)});
    case BYTE_ORDER_MARK:
        return NULL;
    default:
        return char_is_space((uint32_t)code) ? NULL : read_atom(self, code);
    }
}

static void add_element(reader *self, datum *element) {
    opening *open = self->open;
    if (open->dot == AFTER_TAIL) refuse(self->start, "only one datum may follow a dot");
    if (open->kind == OPEN_BYTES &&
        (!datum_is_int(element) || (uintptr_t)gc_to_int(element->value) > UINT8_MAX))
        refuse(self->start, "a bytevector holds integers from 0 to 255");
    datum *rest = open->dot == AFTER_DOT ? element : make(self, (datum){DATUM_PAIR, .car = element});
    *(open->last ? &open->last->cdr : &open->first) = rest;
    open->last = rest;
    if (open->dot == AFTER_DOT) open->dot = AFTER_TAIL;
}

static datum *give_label(reader *self, label *given, datum *labelled) {
    if (!given->was_used) return given->datum = labelled;
    if (labelled->kind == DATUM_UNFINISHED) refuse(self->start, "a label stands for nothing but itself");
    *given->datum = *labelled;
    return given->datum;
}

/* Hands a finished datum to what waits for it. Returns it once nothing does. */
static datum *deliver(reader *self, datum *finished) {
    while (self->open && !self->open->closer) {
        const opening done = finish(self);
        self->start = done.where;
        if (done.kind == OPEN_COMMENT) return NULL;
        if (done.kind == OPEN_LABEL)
            finished = give_label(self, done.label, finished);
        else {
            datum *rest =
                make(self, (datum){DATUM_PAIR, .car = finished, .cdr = make_immediate(self, EMPTY_LIST)});
            finished = make(self, (datum){DATUM_PAIR, .car = done.first, .cdr = rest});
        }
    }
    if (!self->open) return finished;
    add_element(self, finished);
    return NULL;
}

datum *read_datum(stream *from, uint32_t file, arena *memory) {
    reader self = {.from = from, .file = file, .memory = memory};
    for (;;) {
        memory->blamed = self.start = (site){file, from->line};
        const int32_t code = next_char(&self);
        if (code == STREAM_END) break;
        datum *piece = read_piece(&self, code);
        if (piece && (piece = deliver(&self, piece))) return piece;
    }
    if (!self.open) return NULL;
    refuse(self.open->where, "%s",
           self.open->closer ? "this parenthesis is never closed" : "the text ends where a datum is due");
}

datum *read_all(stream *from, uint32_t file) {
    datum *all, **link = &all;
    for (datum *each; (each = read_datum(from, file, &lasting)); link = &(*link)->cdr)
        *link = NEW(datum, DATUM_PAIR, .where = each->where, .car = each);
    *link = datum_immediate(EMPTY_LIST);
    return all;
}

datum *read_file(const char *path, bool folds_case, site asked_at) {
    static FILE *file; /* which a refusal leaves open */
    if (file) fclose(file);
    file = fopen(path, "r");
    if (!file) refuse(asked_at, "cannot open %s: %s", path, strerror(errno));
    datum *all =
        read_all(&(stream){.file = file, .folds_case = folds_case, .line = 1}, name_of(path)->number);
    if (ferror(file)) refuse(asked_at, "cannot read %s: %s", path, strerror(errno));
    fclose(file);
    file = NULL;
    return all;
}

bool needs_bars(const name *symbol) {
    for (const char *at = symbol->text, *end = at + symbol->length; at < end;) {
        const int32_t code = utf8_decode(&at, end);
        if (code < ' ' || code == BYTE_ORDER_MARK || is_delimiter(code) || is_one_of(code, "'`,\\\x7f"))
            return true;
    }
    return symbol->length == 0 || symbol->text[0] == '#' || name_is(symbol, ".") ||
           number_parse(symbol->text, 10).kind != NUMBER_MALFORMED;
}
