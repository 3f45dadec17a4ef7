// A class with a dealloc, a weak delegate that adopts a protocol, and nested pools.
#import <Foundation/Foundation.h>
#include <stdio.h>

@class Person;

@protocol PersonDelegate <NSObject>
- (void)personDidWave:(Person *)person;
@end

@interface Person : NSObject <PersonDelegate>
@property(copy) NSString *name;
@property(weak) id<PersonDelegate> delegate;
- (void)wave;
@end

@implementation Person
- (void)wave {
  id<PersonDelegate> delegate = self.delegate;
  if (delegate == nil) printf("%s waves at nobody\n", _name.UTF8String);
  [delegate personDidWave:self];
}
- (void)personDidWave:(Person *)person {
  printf("%s waves back at %s\n", _name.UTF8String, person.name.UTF8String);
}
- (void)dealloc {
  printf("%s leaves\n", _name.UTF8String);
}
@end

int main(void) {
  @autoreleasepool {
    __autoreleasing Person *ada = [[Person alloc] init];
    ada.name = @"Ada";
    @autoreleasepool {
      __autoreleasing Person *grace = [[Person alloc] init];
      grace.name = @"Grace";
      if ([grace conformsToProtocol:@protocol(PersonDelegate)]) ada.delegate = grace;
      [ada wave];
      puts("the inner pool is popped");
    }
    [ada wave];
    puts("the outer pool is popped");
  }
  return 0;
}
