// PTX text as tokens.
#pragma once

#include "base/base.h"

typedef struct Token {
    enum { TOKEN_END, TOKEN_WORD, TOKEN_DIRECTIVE, TOKEN_NUMBER, TOKEN_STRING, TOKEN_MARK } kind;
    const char *text;
    size_t length;
} Token;

typedef struct Lexer {
    const char *at; // The text ends in '\0'.
    int line;
    Token token;
} Lexer;

void lexer_advance(Lexer *lexer);

static inline bool token_is(Token token, const char *text) {
    return strlen(text) == token.length && memcmp(token.text, text, token.length) == 0;
}

typedef struct Literal {
    enum { LITERAL_INTEGER, LITERAL_FLOAT, LITERAL_DOUBLE } kind;
    uint64_t bits;
} Literal;

Literal token_literal(Token token, bool negative);
