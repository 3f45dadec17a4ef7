// A category cannot add an instance variable, so its property is stored as an associated object.
#import <objc/NSObject.h>
#import <objc/runtime.h>
#include <stdio.h>

@interface Tag : NSObject
@property(nonatomic) int number;
@end

@implementation Tag
- (void)dealloc {
  printf("tag %d is gone\n", _number);
}
@end

@interface NSObject (Tagging)
@property(nonatomic, strong) Tag *tag;
@end

@implementation NSObject (Tagging)
- (Tag *)tag {
  return objc_getAssociatedObject(self, _cmd);
}
- (void)setTag:(Tag *)tag {
  objc_setAssociatedObject(self, @selector(tag), tag, OBJC_ASSOCIATION_RETAIN_NONATOMIC);
}
@end

static void give_tag(NSObject *object, int number) {
  Tag *tag = [Tag new];
  tag.number = number;
  object.tag = tag;
}

int main(void) {
  @autoreleasepool {
    __attribute__((objc_precise_lifetime)) NSObject *object = [NSObject new];
    printf("at first: %s\n", object.tag == nil ? "no tag" : "a tag");
    give_tag(object, 1);
    @autoreleasepool {
      printf("then: tag %d\n", object.tag.number);
    }
    give_tag(object, 2);
    puts("the object's scope ends");
  }
  return 0;
}
