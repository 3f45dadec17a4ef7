// Classes under ARC. This file is loaded before manual_client.m, which has the superclass Shape.
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#import "shapes.h"

static char notes[256];
void note(const char *word) {
  const size_t used = strlen(notes);
  snprintf(notes + used, sizeof notes - used, "%s ", word);
}
bool noted(const char *words) {
  const bool same = strcmp(notes, words) == 0;
  if (!same) fprintf(stderr, "noted: %s\n", notes);
  notes[0] = '\0';
  return same;
}

@interface Part : NSObject <NSCopying, NSMutableCopying>
@end

@implementation Part
- (void)dealloc {
  note("~part");
}
- (id)copyWithZone:(NSZone *)zone {
  CHECK(zone == NULL);
  return [Part new];
}
- (id)mutableCopyWithZone:(NSZone *)zone {
  return zone == NULL ? @"mutable" : nil;
}
@end

@interface Square : Shape <Drawn> {
 @public
  char inPadding;
  long double aligned;
}
@property(strong) id part;
@property(copy) id copied;
@property(nonatomic, copy) id loose;
@property(weak) id peer;
@property Triple triple;
@property(copy) int (^block)(void);
@end

@interface Square (Loud)
@end

@implementation Square (Loud)
+ (void)load {
  note("load-loud");
}
- (int)corners {
  return [super corners] + 100;
}
@end

@implementation Square
+ (void)load {
  note("load-square");
}
- (void)dealloc {
  note(_part != nil ? "~square-whole" : "~square");
}
- (const char *)name {
  return "square";
}
- (long double)half:(long double)x {
  return x / 2;
}
- (double)a:(long)a b:(long)b c:(long)c d:(long)d e:(long)e x:(double)x y:(double)y {
  return (double)(a + 2 * b + 3 * c + 4 * d + 5 * e) + x * y;
}
@end

static void loading_and_inheritance(void) {
  CHECK(noted("load-shape load-square load-loud "));
  PRECISE Square *square = [[Square alloc] init];
  CHECK(noted("initialize-Shape initialize-Square "));
  CHECK([square corners] == 104);
  square->inPadding = 7;
  square->aligned = 1;
  CHECK([square isIntact] && square->sides == 4 && (uintptr_t)&square->aligned % 16 == 0);
  CHECK([square class] == [Square class] && [square self] == square);
  CHECK(object_getClass(square) == objc_getClass("Square") && objc_getClass("None") == Nil);
  CHECK(object_getClass([Square class]) == objc_getMetaClass("Square"));
  CHECK([square isKindOfClass:[Shape class]] && ![square isMemberOfClass:[Shape class]]);
  CHECK([square superclass] == [Shape class] && ![Shape isSubclassOfClass:[Square class]]);
  CHECK([square respondsToSelector:@selector(name)] &&
        ![square respondsToSelector:@selector(draw)]);
  CHECK([square conformsToProtocol:@protocol(Named)] &&
        ![Shape conformsToProtocol:@protocol(Named)]);
  CHECK([Shape conformsToProtocol:@protocol(NSObject)] &&
        [(id)objc_getProtocol("Named") isEqual:@protocol(Named)]);
  CHECK(protocol_getMethodDescription(@protocol(Drawn), @selector(name), YES, YES).name != NULL);
  CHECK(protocol_getMethodDescription(@protocol(Drawn), @selector(draw), YES, YES).name == NULL);
  square.part = [Part new];
  square = nil;
  CHECK(noted("~square-whole ~shape ~part "));
}

static void calling_conventions(void) {
  Square *square = [Square new];
  Square *none = nil;
  for (int pass = 0; pass < 2; ++pass) {  // the second finds them in the cache
    CHECK([square a:1 b:2 c:3 d:4 e:5 x:0.5 y:3] == 56.5 && [square half:3] == 1.5L);
    square.triple = (Triple){1, 2, pass};
    CHECK(square.triple.b == 2 && square.triple.c == pass);
  }
  CHECK([none a:1 b:2 c:3 d:4 e:5 x:1 y:1] == 0 && [none half:3] == 0 && none.triple.c == 0);
  CHECK(((int (*)(id, SEL))objc_msgSend)(square, sel_registerName("corners")) == 104);
  CHECK([square performSelector:@selector(self)] == square);
}

static void properties(void) {
  PRECISE Square *square = [Square new];
  @autoreleasepool {
    PRECISE Part *part = [Part new];
    square.part = square.peer = part;
    square.copied = part;
    square.loose = part;
    CHECK(square.part == part && square.peer == part && square.copied != part &&
          square.loose != part);
    CHECK([[part mutableCopy] isEqual:@"mutable"]);
    square.part = square.copied = square.loose = nil;
  }
  CHECK(noted("~part ~part ~part ") && square.peer == nil);

  objc_property_t loose = class_getProperty([Square class], "loose");
  char *variable = property_copyAttributeValue(loose, "V");
  CHECK(strcmp(property_getAttributes(loose), "T@,C,N,V_loose") == 0 &&
        strcmp(variable, "_loose") == 0);
  free(variable);
  unsigned count = 0;
  objc_property_t *list = class_copyPropertyList([Square class], &count);
  CHECK(count >= 6 && list[count] == NULL && strcmp(property_getName(list[0]), "part") == 0);
  free((void *)list);
  @autoreleasepool {
    object_setIvar(square, class_getInstanceVariable([Square class], "_part"), [Part new]);
    object_setIvar(square, class_getInstanceVariable([Square class], "_peer"), square.part);
    CHECK(square.peer == square.part && noted(""));
    square.part = nil;
  }
  CHECK(noted("~part ") && square.peer == nil);
}

static void blocks(void) {
  PRECISE Square *square = [Square new];
  __weak id weak_block;
  static char key;
  @autoreleasepool {
    __block int calls = 0;
    __block Part *shared = [Part new];
    Part *captured = [Part new];
    square.block = ^{
      return ++calls + (shared != captured ? 10 : 0);
    };
    weak_block = square.block;
    objc_setAssociatedObject(square.block, &key, [Part new], OBJC_ASSOCIATION_RETAIN);
    objc_setAssociatedObject(square, &key, square.block, OBJC_ASSOCIATION_COPY);
    CHECK(square.block() == 11 && calls == 1 && [weak_block isKindOfClass:[NSObject class]]);
  }
  @autoreleasepool {
    square.block = ^{
      return 0;
    };
    CHECK(((int (^)(void))objc_getAssociatedObject(square, &key))() == 12 && square.block() == 0);
    CHECK(noted("") && weak_block != nil);
    objc_removeAssociatedObjects(square);
  }
  CHECK(noted("~part ~part ~part ") && weak_block == nil);
}

static void associations(void) {
  PRECISE Square *square = [Square new];
  @autoreleasepool {
    objc_setAssociatedObject(square, @selector(ownSelector), @"value",
                             OBJC_ASSOCIATION_RETAIN_NONATOMIC);
    CHECK([objc_getAssociatedObject(square, [square ownSelector]) isEqual:@"value"]);
    NSString *constant = @"owner";
    __weak id weak = constant;
    objc_setAssociatedObject(constant, NULL, [Part new], OBJC_ASSOCIATION_RETAIN);
    CHECK(objc_getAssociatedObject(weak, NULL) != nil);
    objc_removeAssociatedObjects(constant);
  }
  CHECK(noted("~part "));
}

static void overrides(void) {
  static char atomic, nonatomic;
  PRECISE Square *square = [Square new];
  __unsafe_unretained Counted *seen;
  __weak Counted *weak;
  @autoreleasepool {
    Counted *counted = [Counted new];
    seen = weak = counted;
    square.part = counted;
    objc_setAssociatedObject(square, &atomic, counted, OBJC_ASSOCIATION_RETAIN);
    objc_setAssociatedObject(square, &nonatomic, counted, OBJC_ASSOCIATION_COPY_NONATOMIC);
    CHECK(square.part == weak && objc_getAssociatedObject(square, &atomic) == counted);
    CHECK(objc_getAssociatedObject(square, &nonatomic) == counted);
  }
  CHECK(seen.owners == 3);
  square.part = nil;
  objc_setAssociatedObject(square, &atomic, nil, OBJC_ASSOCIATION_ASSIGN);
  CHECK(seen.owners == 1 && noted(""));
  square = nil;
  CHECK(noted("~square ~shape ~counted ") && weak == nil);
}

@protocol Missing
@optional
- (int)resolved;
+ (int)resolved;
- (Triple)triple;
@end

static int seven(UNUSED id self, UNUSED SEL selector) { return 7; }

@interface Proxy : NSObject <Missing>
@property(strong) id target;
@end

@implementation Proxy
+ (BOOL)resolveInstanceMethod:(SEL)selector {
  if (!sel_isEqual(selector, @selector(resolved))) return NO;
  return class_addMethod(self, selector, (IMP)seven, "i@:");
}
+ (BOOL)resolveClassMethod:(SEL)selector {
  if (!sel_isEqual(selector, @selector(resolved))) return NO;
  return class_addMethod(object_getClass(self), selector, (IMP)seven, "i@:");
}
- (id)forwardingTargetForSelector:(SEL)selector {
  return [_target respondsToSelector:selector] ? _target : nil;
}
- (void)doesNotRecognizeSelector:(SEL)selector {
  note(sel_getName(selector));
  [super doesNotRecognizeSelector:selector];
}
@end

static __unsafe_unretained id asked;
static void send_unknown(void) { [asked draw]; }

static void forwarding(void) {
  PRECISE Proxy *proxy = [Proxy new];
  Square *square = [Square new];
  proxy.target = square;
  square.triple = (Triple){4, 5, 6};
  CHECK([proxy resolved] == 7 && [Proxy resolved] == 7);
  for (int pass = 0; pass < 2; ++pass) CHECK([proxy triple].c == 6 && [(id)proxy corners] == 104);
  asked = proxy;
  CHECK(strcmp(host_fatal_message(send_unknown),
               "unrecognized-selector: Proxy does not answer 'draw'") == 0);
  CHECK(noted("draw "));
}

static void note_dealloc(UNUSED __unsafe_unretained id self, UNUSED SEL selector) { note("~made"); }
static int eight(UNUSED id self, UNUSED SEL selector) { return 8; }

static void classes_defined_by_calls(void) {
  Class made = objc_allocateClassPair([NSObject class], "Made", 0);
  CHECK(objc_allocateClassPair([NSObject class], "Made", 0) == Nil && objc_getClass("Made") == Nil);
  CHECK(class_addIvar(made, "flag", 1, 0, "c") && class_addIvar(made, "number", 8, 3, "q"));
  CHECK(!class_addIvar(made, "flag", 1, 0, "c") && class_addProtocol(made, @protocol(Drawn)));
  CHECK(class_addMethod(made, @selector(corners), (IMP)seven, "i@:"));
  CHECK(!class_addMethod(made, @selector(corners), (IMP)eight, "i@:"));
  CHECK(class_replaceMethod(made, @selector(resolved), (IMP)eight, "i@:") == NULL);
  class_addMethod(made, sel_registerName("dealloc"), (IMP)note_dealloc, "v@:");
  const objc_property_attribute_t attributes[] = {{"T", "q"}, {"R", ""}};
  CHECK(class_addProperty(made, "number", attributes, 2));
  objc_registerClassPair(made);
  CHECK(objc_getClass("Made") == made && !class_addIvar(made, "late", 1, 0, "c"));
  CHECK(ivar_getOffset(class_getInstanceVariable(made, "number")) == 24 &&
        class_getInstanceSize(made) == 32);
  CHECK(strcmp(property_getAttributes(class_getProperty(made, "number")), "Tq,R") == 0);

  PRECISE id object = [made new];
  CHECK([object corners] == 7 && [object conformsToProtocol:@protocol(Named)]);
  Method corners = class_getInstanceMethod(made, @selector(corners));
  method_exchangeImplementations(corners, class_getInstanceMethod(made, @selector(resolved)));
  CHECK([object corners] == 8 && [object resolved] == 7 &&
        method_getImplementation(corners) == (IMP)eight);
  CHECK(strcmp(method_getTypeEncoding(corners), "i@:") == 0);
  object = nil;
  CHECK(noted("~made "));
}

static const CFStringRef kConstant = CFSTR("caf\u00e9 \U0001F600");

static void release_null(void) { CFRelease(NULL); }

// Its property must not be taken for the runtime's own question.
@interface Tagged : NSObject
@property CFTypeID typeID;
@end
@implementation Tagged
@end

static void strings_and_core_foundation(void) {
  NSString *bridged = (__bridge NSString *)kConstant;
  CHECK([bridged isEqualToString:@"caf\u00e9 \U0001F600"] && bridged.length == 7);
  CHECK(strcmp(bridged.UTF8String, "caf\u00e9 \U0001F600") == 0 && [@"a" copy] != nil);
  CFStringRef made = CFStringCreateWithCString(NULL, "plain", kCFStringEncodingASCII);
  CHECK(CFEqual(made, CFSTR("plain")) && CFEqual((__bridge CFTypeRef) @"plain", made));
  CHECK(CFHash(made) == CFHash(CFSTR("plain")) && !CFEqual(made, kConstant));
  CHECK(CFGetRetainCount(CFRetain(made)) == 2 && CFGetRetainCount(CFRetain(kConstant)) == LONG_MAX);
  CFRelease(made);
  CHECK(CFGetTypeID(made) == CFStringGetTypeID() &&
        CFGetAllocator(made) == kCFAllocatorSystemDefault);
  char text[6];
  CHECK(CFStringGetCString(made, text, 6, kCFStringEncodingUTF8) && strcmp(text, "plain") == 0);
  CHECK(!CFStringGetCString(made, text, 5, kCFStringEncodingUTF8));
  CFRelease(made);
  CHECK(CFStringCreateWithCString(NULL, "\xC0\x80", kCFStringEncodingUTF8) == NULL);
  CHECK([NSString stringWithUTF8String:"\xE2\x82"] == nil);
  CHECK([CFBridgingRelease(CFCopyTypeIDDescription(CFStringGetTypeID())) isEqual:@"CFString"]);
  CHECK([CFBridgingRelease(CFCopyTypeIDDescription(host_register_type("Point"))) isEqual:@"Point"]);
  Tagged *tagged = [Tagged new];
  tagged.typeID = CFStringGetTypeID();
  CHECK(CFGetTypeID((__bridge CFTypeRef)tagged) != CFStringGetTypeID());
  CHECK(CFCopyTypeIDDescription(0) == NULL && CFCopyDescription(NULL) == NULL);
  NSString *described = CFBridgingRelease(CFCopyDescription((__bridge CFTypeRef)[Proxy new]));
  CHECK(strncmp(described.UTF8String, "<Proxy 0x", 9) == 0 &&
        [[Proxy description] isEqual:@"Proxy"]);
  CHECK(strncmp(host_fatal_message(release_null), "nil-argument", 12) == 0);
}

static int slow_runs;

@interface Slow : NSObject
@property(strong) id value;
@property int total;
@end

@implementation Slow
+ (void)initialize {
  [self runs];  // fills the cache, which other threads must not yet trust
  usleep(20000);
  ++slow_runs;
}
+ (int)runs {
  return slow_runs;
}
@end

static Slow *contested;

static void first_use(int thread) {
  usleep(thread * 3000);
  CHECK([Slow runs] == 1);
}

static void contend(UNUSED int thread) {
  for (int i = 0; i < 500; ++i) {
    @autoreleasepool {
      contested.value = [NSObject new];
      CHECK([contested.value class] == [NSObject class]);
      @synchronized(contested) {
        @synchronized(contested) {
          contested.total += 1;
        }
      }
    }
  }
}

static void threads(void) {
  host_race(3, first_use);
  contested = [Slow new];
  host_race(3, contend);
  CHECK(contested.total == 1500 && objc_sync_exit(contested) == OBJC_SYNC_NOT_OWNING_THREAD_ERROR);
  contested = nil;
}

void run_class_tests(void) {
  void (*const tests[])(void) = {loading_and_inheritance,
                                 calling_conventions,
                                 properties,
                                 blocks,
                                 associations,
                                 overrides,
                                 forwarding,
                                 classes_defined_by_calls,
                                 strings_and_core_foundation,
                                 threads};
  for (size_t i = 0; i < sizeof tests / sizeof *tests; ++i) {
    @autoreleasepool {
      tests[i]();
    }
    notes[0] = '\0';
  }
}
