// One thread sets a property while another gets it. `refrace test property_test.m -- -fobjc-arc`
// reports that, and with -DATOMICITY=atomic it passes.
#include <assert.h>
#import <objc/NSObject.h>
#include <pthread.h>

#ifndef ATOMICITY
#define ATOMICITY nonatomic
#endif

@interface Settings : NSObject
@property(nonatomic) int volume;
@end

@implementation Settings
@end

@interface Player : NSObject
@property(ATOMICITY, strong) Settings *settings;
@end

@implementation Player
@end

static void configure(Player *player, int volume) {
  Settings *settings = [Settings new];
  settings.volume = volume;
  player.settings = settings;
}

static void *turn_up(void *player) {
  configure((__bridge Player *)player, 2);
  return NULL;
}

int main(void) {
  @autoreleasepool {
    __attribute__((objc_precise_lifetime)) Player *player = [Player new];
    configure(player, 1);
    pthread_t thread;
    pthread_create(&thread, NULL, turn_up, (__bridge void *)player);
    const int volume = player.settings.volume;
    assert(volume == 1 || volume == 2);
    pthread_join(thread, NULL);
  }
  return 0;
}
