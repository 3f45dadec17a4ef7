/* Sending a message by hand. Cast each function to the method's type to call it. x86-64 only. */
#pragma once

#include <objc/runtime.h>

/* clang knows these by a variadic type, through which a call would promote arguments. */
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wincompatible-library-redeclaration"
#endif
OBJC_EXPORT void objc_msgSend(void);
/* For a result of type long double. */
OBJC_EXPORT void objc_msgSend_fpret(void);
/* For a result that is returned in memory. */
OBJC_EXPORT void objc_msgSend_stret(void);
#ifdef __clang__
#pragma clang diagnostic pop
#endif
