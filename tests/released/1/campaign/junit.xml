<?xml version="1.0"?>
<testsuites name="refrace" tests="5" failures="2" errors="0" skipped="0" time="0.5">
  <testsuite name="faulty" timestamp="2026-12-29T21:17:36Z" tests="3" failures="2" errors="0" skipped="0" time="0.2">
    <testcase classname="faulty" name="search" time="0.2" />
    <testcase classname="faulty" name="crash switchable.cpp:52" time="0">
      <failure type="crash" message="known: the target aborted">crash in faulty: the target aborted

Program
  thread 1                   | thread 2
    clear slot  (under way)  |   clear slot  (under way)

Interleaving (race profile)
  thread 2  clear slot
              fetch_add L1 relaxed: 0 -&gt; 1                        switchable.cpp:52
  thread 1  clear slot
              fetch_add L1 relaxed: 1 -&gt; 2                        switchable.cpp:52

Where
  here in thread 1
    switchable.cpp:52                 store

Replay
  refrace replay campaign/findings/faulty/crash-ce9f30e3.ops
</failure>
    </testcase>
    <testcase classname="faulty" name="leak objN was never destroyed, though all its owners are gone" time="0">
      <failure type="leak" message="known: obj1 was never destroyed, though all its owners are gone">leak in faulty: obj1 was never destroyed, though all its owners are gone

Program
  setup
    a = make      =&gt; obj1
    store slot a
  thread 1
    b = load slot  =&gt; obj1

Interleaving (race profile)
  thread 1  b = load slot
              lock L1                                             switchable.cpp:38
              fetch_add L2 relaxed: 2 -&gt; 3                        switchable.cpp:22
              unlock L1                                           switchable.cpp:40
              fetch_add L2 relaxed: 3 -&gt; 4                        switchable.cpp:22
              =&gt; obj1
  main      drop a  (left over)
              fetch_sub L2 acq_rel: 4 -&gt; 3                        switchable.cpp:24
            drop b  (left over)
              fetch_sub L2 acq_rel: 3 -&gt; 2                        switchable.cpp:24
            destroy slot  (left over)
              fetch_sub L2 acq_rel: 2 -&gt; 1                        switchable.cpp:24

Replay
  refrace replay campaign/findings/faulty/leak-8972aaf1.ops
</failure>
    </testcase>
  </testsuite>
  <testsuite name="mended" timestamp="2026-12-29T21:17:36Z" tests="2" failures="0" errors="0" skipped="0" time="0.3">
    <testcase classname="mended" name="search" time="0.3" />
    <testcase classname="mended" name="crash switchable.cpp:56" time="0" />
  </testsuite>
</testsuites>
