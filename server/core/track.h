// A track is a number given as a function of a clock. Clients evaluate it themselves each frame,
// so it is sent only when it changes. clients/js evaluates the same formulas.
#pragma once

#include "core/clock.h"

typedef enum { TRACK_MOTION, TRACK_TWEEN } TrackKind;
typedef enum { EASE_LINEAR, EASE_IN, EASE_OUT, EASE_IN_OUT, EASING_COUNT } Easing;

typedef struct {
  TrackKind kind;
  ClockKind clock;
  double at; // the clock's reading, in seconds, at which the track begins
  union {
    struct {
      double start, rate, acceleration;
      double min, max; // -INFINITY and INFINITY for no bounds
    } motion;
    struct {
      double from, to, duration;
      Easing easing;
    } tween;
  };
} Track;

// Motion with no acceleration and no bounds; set those afterwards.
Track track_motion(ClockKind clock, double at, double start, double rate);
Track track_tween(ClockKind clock, double at, double from, double to, double duration,
                  Easing easing);
// `seconds` is a reading of the track's clock. Before `at`, a track holds its first value.
double track_value(const Track *track, double seconds);

const char *easing_name(Easing easing);
// Returns EASING_COUNT for an unknown name.
Easing easing_named(const char *name);
