typedef struct { int x; } Point, *PointRef;
typedef union {
    int bits;
    float value;
} Word;
typedef enum { OFF, ON } State;
// These stay.
typedef struct Named { int x; } Alias;
typedef struct { int x; } *Handle;
struct { int x; } variable;
namespace inner { typedef struct { char bytes[sizeof(Point *) + 1]; } Point; }
