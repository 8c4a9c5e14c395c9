/* A plug-in that is loaded with RTLD_DEEPBIND, as php's extensions are, finds the C library's functions
 * before ours, and would hand our blocks to the C library's free. So the C library's own table of symbols, in
 * this process's memory, is made to name ours. */
#ifndef WORKLOADS_CAPTURE_DEEP_BINDING_H
#define WORKLOADS_CAPTURE_DEEP_BINDING_H

typedef struct deep_binding {
    const char *name;
    void *replacement;
} deep_binding;

/* The C library's function of that name, until it is redirected; or null. */
void *deep_binding_original(const char *name);

/* `bindings` ends with one that has no name. Every other name of the same function is redirected too. */
void deep_binding_redirect(const deep_binding *bindings);

/* The recorder calls these as it starts. Another library's constructor may load a plug-in before ours have
 * run, but dlopen allocates before it binds. */
void deep_binding_take_allocator(void);
void deep_binding_take_mappings(void);

#endif
