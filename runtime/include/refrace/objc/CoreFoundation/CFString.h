/* Immutable strings, which are NSStrings too. */
#pragma once

#include <CoreFoundation/CFBase.h>

/* With any other encoding, or text that does not fit this one, a conversion fails. */
typedef uint32_t CFStringEncoding;
enum { kCFStringEncodingASCII = 0x0600, kCFStringEncodingUTF8 = 0x08000100 };

CF_EXPORT CFTypeID CFStringGetTypeID(void);
CF_EXPORT CFStringRef CFStringCreateWithCString(CFAllocatorRef allocator, const char* text,
                                                CFStringEncoding encoding) CF_RETURNS_RETAINED;
/* In units of UTF-16. */
CF_EXPORT CFIndex CFStringGetLength(CFStringRef string);
CF_EXPORT Boolean CFStringGetCString(CFStringRef string, char* buffer, CFIndex size,
                                     CFStringEncoding encoding);
