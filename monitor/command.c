#include "command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base.h"

#define MASK "***"
#define DIGITS "0123456789"

/* A name holds a secret if one of its words ends with one of secret_endings, or is one of secret_words. */
static const char secret_endings[] = "password passwords passwd passphrase secret secrets token key apikeys credential credentials authorization ";
static const char secret_words[] = "pass pwd auth ";
static const char query_words[] = "sig signature ";
static const char ordinary_words[] = "monkey donkey turkey tukey hockey hotkey turnkey ";
/* A name that ends with one of these tells about a secret, and does not hold it. */
static const char attributes[] = "file path dir size length len count bits type limit range ring ";

/* Not ctype.h or strncasecmp, which follow the program's locale. */
static bool is_upper(char c) { return 'A' <= c && c <= 'Z'; }
static bool is_lower(char c) { return 'a' <= c && c <= 'z'; }
static bool is_letter(char c) { return is_upper(c) || is_lower(c); }

static const char *end_of_name(const char *text) {
    while (is_letter(*text) || (*text && strchr(DIGITS "_-.", *text)))
        text++;
    return text;
}

/* The words of dbPassword are db and Password, and those of APIKey are API and Key. */
static const char *end_of_word(const char *word) {
    const char *end = word + 1;
    while (is_lower(*end) || (is_upper(*end) && is_upper(end[-1]) && !is_lower(end[1])))
        end++;
    return end;
}

static bool is_listed(const char *list, const char *word, const char *end, bool as_ending) {
    for (ptrdiff_t length; (length = strcspn(list, " ")); list += length + 1) {
        bool matches = as_ending ? end - word >= length : end - word == length;
        for (ptrdiff_t i = 0; matches && i < length; i++)
            matches = (end[i - length] | ('a' - 'A')) == list[i];
        if (matches)
            return true;
    }
    return false;
}

static bool names_secret(const char *name, bool is_in_query) {
    bool is_secret = false, is_attribute = false;
    for (const char *word = name, *stop = end_of_name(name), *end; word < stop; word = end) {
        end = word + 1;
        if (!is_letter(*word))
            continue;
        end = end_of_word(word);
        is_attribute = is_listed(attributes, word, end, false);
        is_secret |= (is_listed(secret_endings, word, end, true) && !is_listed(ordinary_words, word, end, false)) ||
                     is_listed(secret_words, word, end, false) || (is_in_query && is_listed(query_words, word, end, false));
    }
    return is_secret && !is_attribute;
}

/* Whether the next argument is a secret: after a secret option, or a variable that an option sets, as in -var password x. */
static bool precedes_secret(const char *argument, bool follows_option) {
    bool is_option = *argument == '-' && strncmp(argument, "--no-", 5), is_variable = follows_option && is_letter(*argument) && !strchr(argument, '.');
    const char *end = end_of_name(argument);
    return (is_option || is_variable) && !*end && names_secret(argument, false);
}

/* Given what follows "://", returns the @ that ends the credentials, or NULL. */
static const char *end_of_credentials(const char *authority) {
    size_t length = strcspn(authority, "/?# ");
    const char *colon = *authority == '[' ? NULL : memchr(authority, ':', length);
    /* After the colon, anything but a port number is a password, and may hold any character. */
    if (colon && colon + 1 + strspn(colon + 1, DIGITS) != authority + length)
        return strrchr(colon, '@');
    return memrchr(authority, '@', length);
}

struct text {
    char *at, *limit;
};

static void add(struct text *out, const char *from, const char *to) {
    while (from < to && out->at < out->limit)
        *out->at++ = *from++;
}

static void add_string(struct text *out, const char *string) { add(out, string, strchr(string, '\0')); }

/* Returns the value that follows a name within an argument, or NULL: name=x, name:x, "name":x or -name x. */
static const char *value_of(const char *name) {
    const char *end = end_of_name(name), *sign = end + strspn(end, "\"' ");
    if (*name == '-' && *end == ' ')
        return end + 1;
    return *sign == '=' || *sign == ':' ? sign + 1 : NULL;
}

/* A secret may hold any character, so it lasts to the argument's end, or to the next field of a URL's query. */
static void add_masked(struct text *out, const char *argument) {
    bool is_url = false;
    for (const char *at = argument, *next; *at && out->at < out->limit; at = next) {
        const char *secret = NULL;
        next = end_of_name(at);
        if (!strncmp(at, "://", 3)) {
            is_url = true;
            if ((next = end_of_credentials(at + 3)))
                secret = at + 3;
            else
                next = at + 3;
        } else if (next == at) {
            next++;
        } else {
            bool is_in_query = is_url && strchr("?&", at[-1]), is_host = is_url && *next == ':' && (at[-1] == '@' || !strncmp(at - 2, "//", 2));
            if (!is_host && names_secret(at, is_in_query) && (secret = value_of(at)))
                next = strchrnul(secret, is_in_query ? '&' : '\0');
        }
        add(out, at, secret ?: next);
        if (secret)
            add_string(out, MASK);
    }
}

/* Each argument is read whole, since a part of a URL does not show what its credentials are. */
void command_read(const char *path, char *command, size_t size) {
    struct text out = {command, command + size - 1};
    FILE *arguments = fopen(path, "rce");
    char *argument = NULL;
    size_t room = 0;
    bool is_first = true, is_secret = false, follows_option = false;
    for (ssize_t length; arguments && out.at < out.limit && (length = getdelim(&argument, &room, '\0', arguments)) > 0; is_first = false) {
        if (argument[length - 1] && !is_first) /* before Linux 4.2 the file ends after a page */
            break;
        add_string(&out, is_first ? "" : " ");
        if (is_secret)
            add_string(&out, MASK);
        else
            add_masked(&out, argument);
        is_secret = precedes_secret(argument, follows_option);
        follows_option = *argument == '-' && !*end_of_name(argument) && !is_secret;
    }
    *out.at = '\0';
    free(argument);
    if (arguments)
        fclose(arguments);
}
