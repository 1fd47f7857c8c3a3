"""`batonpass demo`: a scripted agent takes a task through two sessions, under the real engine."""
