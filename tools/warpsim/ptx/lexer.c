#include "ptx/lexer.h"

#include <ctype.h>

static bool in_name(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           character == '%';
}

static void skip_blanks(Lexer *lexer) {
    for (bool in_comment = false; *lexer->at != '\0';) {
        const char *at = lexer->at;
        if (in_comment ? at[0] == '*' && at[1] == '/' : at[0] == '/' && at[1] == '*') {
            in_comment = !in_comment;
            lexer->at += 2;
        } else if (in_comment || isspace((unsigned char)*at)) {
            lexer->line += *lexer->at++ == '\n';
        } else if (at[0] == '/' && at[1] == '/') {
            lexer->at += strcspn(at, "\n");
        } else {
            return;
        }
    }
}

// An opcode such as ld.shared::cta.f32 is one word, and so is %tid.x.
static const char *end_of_word(const char *at) {
    while (in_name(*at) || *at == '.' || (at[0] == ':' && at[1] == ':')) {
        at += *at == ':' ? 2 : 1;
    }
    return at;
}

static const char *end_of_number(const char *start) {
    bool decimal = start[0] != '0' || !isalpha((unsigned char)start[1]);
    const char *at = start + 1;
    while (isalnum((unsigned char)*at) || *at == '.' ||
           (decimal && (*at == '-' || *at == '+') && tolower((unsigned char)at[-1]) == 'e')) {
        at++;
    }
    return at;
}

void lexer_advance(Lexer *lexer) {
    skip_blanks(lexer);
    const char *start = lexer->at;
    const char *end = start + 1;
    Token token = {.kind = TOKEN_MARK, .text = start};
    if (*start == '\0') {
        token.kind = TOKEN_END;
        end = start;
    } else if (isdigit((unsigned char)*start)) {
        token.kind = TOKEN_NUMBER;
        end = end_of_number(start);
    } else if (in_name(*start)) {
        token.kind = TOKEN_WORD;
        end = end_of_word(start);
    } else if (*start == '.') {
        token.kind = TOKEN_DIRECTIVE;
        while (in_name(*end)) {
            end++;
        }
    } else if (*start == '"') {
        token.kind = TOKEN_STRING;
        while (*end != '\0' && *end != '"') {
            end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
        }
        end += *end == '"';
    }
    token.length = (size_t)(end - start);
    lexer->token = token;
    lexer->at = end;
}

Literal token_literal(Token token, bool negative) {
    int prefix =
        token.length > 2 && token.text[0] == '0' ? tolower((unsigned char)token.text[1]) : 0;
    if (prefix == 'f') {
        return (Literal){LITERAL_FLOAT,
                         strtoull(token.text + 2, NULL, 16) ^ (uint64_t)negative << 31};
    }
    if (prefix == 'd') {
        return (Literal){LITERAL_DOUBLE,
                         strtoull(token.text + 2, NULL, 16) ^ (uint64_t)negative << 63};
    }
    if (memchr(token.text, '.', token.length) != NULL) {
        double value = strtod(token.text, NULL) * (negative ? -1 : 1);
        Literal literal = {.kind = LITERAL_DOUBLE};
        memcpy(&literal.bits, &value, sizeof value);
        return literal;
    }
    uint64_t bits =
        prefix == 'b' ? strtoull(token.text + 2, NULL, 2) : strtoull(token.text, NULL, 0);
    return (Literal){LITERAL_INTEGER, negative ? -bits : bits};
}
