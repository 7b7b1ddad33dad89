// Memory that one method or function allocates and another releases.
#include <cstdlib>
#include <cstring>
#include <utility>

template <class T> class List {
  struct Node { T value; Node *next; };
  Node *head = nullptr;

  __device__ void link(Node *node) { node->next = head; head = node; }

public:
  __device__ void push(T value) { link(new Node{value, nullptr}); }
  __device__ void pop() {
    Node *old = head;
    head = old->next;
    delete old;
  }
  __device__ void clear() {
    while (head) {
      Node *next = head->next;
      free(head); // expect: mismatched-free
      head = next;
    }
  }
};

__global__ void fill(List<int> *list) { list->push(1); }
__global__ void drain(List<int> *list) { list->pop(); list->clear(); }

template <class T> struct Shelf {
  T *items[4];
  int count = 0;
  __device__ void add(T *item) { items[count++] = item; }
  __device__ ~Shelf() {
    for (int i = 0; i < count; i++)
      delete items[i]; // expect: invalid-free
  }
};

__global__ void borrowed() {
  int local = 0;
  Shelf<int> shelf;
  shelf.add(new int);
  shelf.add(&local);
}

template <class T> struct Rows {
  T *data;
  explicit Rows(int n) : data(new T[n]) {}
  ~Rows() { delete data; } // expect: mismatched-free
};
template struct Rows<float>;

class Staging {
  void *memory = nullptr;
  bool pinned = false;

public:
  void open(size_t bytes, bool pin) {
    pinned = pin;
    if (pin) cudaMallocHost(&memory, bytes);
    else memory = malloc(bytes);
  }
  void close() {
    if (pinned) cudaFreeHost(memory);
    else free(memory);
    memory = nullptr;
  }
};

void stage(bool pin) {
  Staging staging;
  staging.open(64, pin);
  staging.close();
  staging.close();
}

struct DeviceBuffer {
  float *data;
  explicit DeviceBuffer(size_t n) { cudaMalloc(&data, n * sizeof(float)); }
  ~DeviceBuffer() { free(data); } // expect: mismatched-free
};

struct Shallow {
  int *data = new int[4];
  ~Shallow() { delete[] data; } // expect: double-free
};

void copies() {
  Shallow first;
  Shallow second = first;
}

struct Moving {
  int *data;
  Moving() : data(new int[4]) {}
  Moving(Moving &&other) : data(std::exchange(other.data, nullptr)) {}
  Moving &operator=(Moving &&other) { std::swap(data, other.data); return *this; }
  ~Moving() { delete[] data; }
};

Moving make() { Moving made; return made; }

void moves(const int *in) {
  Moving first = make();
  Moving second(std::move(first));
  first = make();
  memcpy(second.data, in, 32); // expect: overwrite
}

struct Small {
  char inside[16];
  char *data = inside;
  void grow(size_t n) { if (n > sizeof inside) data = (char *)malloc(n); }
  ~Small() { if (data != inside) free(data); }
};

void small(size_t n, const char *in) {
  Small s;
  s.grow(n);
  memcpy(s.data, in, n);
}

static float *table;
void start(int n) { table = new float[n]; }
void stop() { free(table); } // expect: mismatched-free

struct Context { char *name; };
void context_open(Context *c) { c->name = (char *)malloc(8); }
void context_close(Context *c) { free(c->name); }

void close_twice() {
  Context c;
  context_open(&c);
  context_close(&c);
  context_close(&c); // expect: double-free
}

struct Table {
  int *slots = new int[4];
  void clear() { memset(slots, 0, 64); } // expect: overwrite
};

void clears() { Table().clear(); }
