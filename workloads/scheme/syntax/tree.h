/* The core language, which the expander makes and the compiler takes. */
#ifndef SCHEME_TREE_H
#define SCHEME_TREE_H

#include "workloads/scheme/syntax/datum.h"

typedef struct node node;
typedef struct lambda lambda;

/* The simplifier copies the expander's tree with new variables. `replacement` and `procedure` are set on the
 * old ones, and what follows them on the new. */
typedef struct variable {
    name *name;
    size_t uses;
    bool is_assigned; /* so it lives in a box */
    node *replacement;
    lambda *procedure;
    size_t tail_calls;
    lambda *owner;
    lambda *loop;  /* if calling it is a jump */
    uint32_t slot; /* among the statics, if it names a closure that has no free variables */
    unsigned home; /* its register */
} variable;

typedef struct global {
    name *name;
    struct scope *owner;
    struct global *inherited; /* the built-in of this name, which it is until the program sets it */
    size_t definitions;
    bool is_assigned;
    node *value;
    uint32_t slot;
    /* Of a built-in: */
    bool is_built_in;
    datum *source;
    const struct primitive *primitive;
} global;

typedef LIST_OF(variable *) variable_list;
typedef LIST_OF(node *) node_list;

struct lambda {
    const name *name;
    variable_list parameters;
    bool has_rest; /* as the last parameter */
    node *body;
    lambda *next_clause;
    bool is_being_copied;
    const void *self; /* the variable or global that always holds it */
    lambda *outer;
    variable_list free;
    size_t label;
};

typedef enum node_kind {
    NODE_CONSTANT,
    NODE_LOCAL,
    NODE_GLOBAL,
    NODE_LAMBDA,
    NODE_SET_LOCAL,
    NODE_SET_GLOBAL,
    NODE_IF,
    NODE_OR,
    NODE_SEQUENCE,
    NODE_CALL, /* the callee is the first part */
    NODE_PRIMITIVE,
    /* These have a part for each variable, and then their body. */
    NODE_LET,
    NODE_PROCEDURES, /* lambdas that may call each other */
    NODE_LOOPS,      /* such as are only ever called in tail position */
} node_kind;

struct node {
    node_kind kind;
    site where;
    node_list parts;
    union {
        datum *datum;
        variable *variable;
        global *global;
        lambda *lambda;
        const struct primitive *primitive;
        variable_list variables;
    };
};

static inline node *node_with(node *self, node *part) {
    APPEND(self->parts, part);
    return self;
}

static inline node *node_last(const node *self) {
    return self->parts.items[self->parts.count - 1];
}

static inline node *node_immediate(gc_value value) {
    return NEW(node, NODE_CONSTANT, .datum = datum_immediate(value));
}

static inline node *node_if(node *test, node *consequent, node *alternative) {
    return node_with(node_with(node_with(NEW(node, NODE_IF, test->where), test), consequent), alternative);
}

static inline void node_bind(node *self, variable *bound, node *value) {
    APPEND(self->variables, bound);
    node_with(self, value);
}

#endif
