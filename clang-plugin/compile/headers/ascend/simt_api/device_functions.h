// What is modelled of this header is in lanelint_ascend.h, which every file gets.
