// One string through the three casts between ARC and Core Foundation.
#import <Foundation/Foundation.h>
#include <stdio.h>

int main(void) {
  __weak NSString *watched;
  CFStringRef owned;
  @autoreleasepool {
    NSString *string = [NSString stringWithUTF8String:"hello"];
    watched = string;
    // No ownership moves.
    CFStringRef borrowed = (__bridge CFStringRef)string;
    printf("__bridge: %ld characters, %s CFSTR(\"hello\")\n", CFStringGetLength(borrowed),
           CFEqual(borrowed, CFSTR("hello")) ? "equal to" : "unlike");
    // Core Foundation gets a reference, which outlasts ARC's.
    owned = (__bridge_retained CFStringRef)string;
  }
  printf("__bridge_retained: %ld owner\n", CFGetRetainCount(owned));
  @autoreleasepool {
    // ARC takes that reference over, and releases it.
    NSString *string = (__bridge_transfer NSString *)owned;
    printf("__bridge_transfer: %s\n", string.UTF8String);
  }
  printf("afterwards: %s\n", watched == nil ? "freed" : "leaked");
  return 0;
}
