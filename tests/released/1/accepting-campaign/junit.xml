<?xml version="1.0"?>
<testsuites name="refrace" tests="9" failures="6" errors="0" skipped="2" time="0.4">
  <testsuite name="t" timestamp="2026-12-30T09:25:18Z" tests="9" failures="6" errors="0" skipped="2" time="0.4">
    <testcase classname="t" name="search" time="0.4" />
    <testcase classname="t" name="crash ageing.cpp:35" time="0">
      <skipped message="accepted: to be fixed later" />
    </testcase>
    <testcase classname="t" name="wrong-result CALL gave N at rest, more than its object has owners" time="0">
      <skipped message="accepted: to be fixed later" />
    </testcase>
    <testcase classname="t" name="benchmark clone_drop: instructions" time="0">
      <failure type="regression" message="instructions went from 10 to 11 (+10.0%)"></failure>
    </testcase>
    <testcase classname="t" name="benchmark clone_drop: atomics" time="0">
      <failure type="regression" message="atomics went from 2 to 3 (+50.0%)"></failure>
    </testcase>
    <testcase classname="t" name="benchmark clone_drop: locked" time="0">
      <failure type="regression" message="locked went from 2 to 3 (+50.0%)"></failure>
    </testcase>
    <testcase classname="t" name="benchmark unique: instructions" time="0">
      <failure type="regression" message="instructions went from 8 to 12 (+50.0%)"></failure>
    </testcase>
    <testcase classname="t" name="benchmark unique: atomics" time="0">
      <failure type="regression" message="atomics went from 1 to 2 (+100.0%)"></failure>
    </testcase>
    <testcase classname="t" name="benchmark unique: locked" time="0">
      <failure type="regression" message="locked went from 0 to 1"></failure>
    </testcase>
  </testsuite>
</testsuites>
