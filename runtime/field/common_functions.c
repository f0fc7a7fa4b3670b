/* The public functions that F_p and F_p^2 have alike.
 *
 * fields.c includes this once for each, with FIELD_ELEMENT as its type, and FIELD(name) and FIELD_PREFIXED(name) as
 * its private and public functions.
 */

int FIELD_PREFIXED(from_bytes)(FIELD_ELEMENT *r, const uint8_t bytes[sizeof(FIELD_ELEMENT)])
{
    return error_unless(FIELD(from_bytes)(r, bytes), ERROR_ENCODING);
}

void FIELD_PREFIXED(to_bytes)(uint8_t bytes[sizeof(FIELD_ELEMENT)], const FIELD_ELEMENT *a)
{
    FIELD(to_bytes)(bytes, a);
}

void FIELD_PREFIXED(add)(FIELD_ELEMENT *r, const FIELD_ELEMENT *a, const FIELD_ELEMENT *b)
{
    FIELD(add)(r, a, b);
}

void FIELD_PREFIXED(sub)(FIELD_ELEMENT *r, const FIELD_ELEMENT *a, const FIELD_ELEMENT *b)
{
    FIELD(sub)(r, a, b);
}

void FIELD_PREFIXED(mul)(FIELD_ELEMENT *r, const FIELD_ELEMENT *a, const FIELD_ELEMENT *b)
{
    FIELD(mul)(r, a, b);
}

void FIELD_PREFIXED(neg)(FIELD_ELEMENT *r, const FIELD_ELEMENT *a)
{
    FIELD(neg)(r, a);
}

void FIELD_PREFIXED(half)(FIELD_ELEMENT *r, const FIELD_ELEMENT *a)
{
    FIELD(half)(r, a);
}

void FIELD_PREFIXED(sqr)(FIELD_ELEMENT *r, const FIELD_ELEMENT *a)
{
    FIELD(sqr)(r, a);
}

void FIELD_PREFIXED(inv)(FIELD_ELEMENT *r, const FIELD_ELEMENT *a)
{
    FIELD(inv)(r, a);
}

int FIELD_PREFIXED(sqrt)(FIELD_ELEMENT *r, const FIELD_ELEMENT *a)
{
    return error_unless(FIELD(sqrt)(r, a), ERROR_NOT_SQUARE);
}

int FIELD_PREFIXED(equal)(const FIELD_ELEMENT *a, const FIELD_ELEMENT *b)
{
    return (int)(FIELD(equal)(a, b) & 1);
}

int FIELD_PREFIXED(is_zero)(const FIELD_ELEMENT *a)
{
    return (int)(FIELD(is_zero)(a) & 1);
}

void FIELD_PREFIXED(select)(FIELD_ELEMENT *r, const FIELD_ELEMENT *a, const FIELD_ELEMENT *b, int choice)
{
    FIELD(select)(r, choice_mask(choice), b, a);
}

void FIELD_PREFIXED(swap)(FIELD_ELEMENT *a, FIELD_ELEMENT *b, int choice)
{
    FIELD(swap)(a, b, choice_mask(choice));
}

#undef FIELD_ELEMENT
#undef FIELD
#undef FIELD_PREFIXED
