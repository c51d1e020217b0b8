// Shows the network four noisy pictures, and reports what the program takes of the board.
#include "board.h"
#include "network.h"

// Along a stripe, h * down + w * across stays the same.
static const struct way {
  const char *name;
  int down, across;
} ways[LINES_WAYS] = {{"level", 1, 0}, {"upright", 0, 1}, {"rising", 1, 1}, {"falling", 1, -1}};

static lines_frame frame;
static lines_activations arena;

// Stands in for a camera.
static void capture(const struct way *way) {
  for (int h = 0; h < LINES_FRAME_DIM_H; h++)
    for (int w = 0; w < LINES_FRAME_DIM_W; w++) {
      int stripe = (h * way->down + w * way->across) % 5 == 0 ? 160 : 0;
      lines_frame_set(&frame, h, w, (uint8_t)(stripe + (h * 37 + w * w * 11) % 64));
    }
}

static void print(const char *before, int32_t number) {
  board_print(before);
  board_print_number(number);
}

// Returns the way with the highest score.
static int classify(void) {
  const network_scores *scores = network_run(&arena, lines_weights_packed, &frame);
  int best = 0;
  for (int way = 0; way < LINES_WAYS; way++) {
    int32_t score = lines_activations_scores_tensor_get(scores, way);
    if (score > lines_activations_scores_tensor_get(scores, best)) best = way;
    print(" ", score);
  }
  return best;
}

int main(void) {
  int mistakes = 0;
  for (int way = 0; way < LINES_WAYS; way++) {
    capture(&ways[way]);
    board_print("scores");
    int found = classify();
    board_print(": ");
    board_print(ways[found].name);
    board_print("\n");
    mistakes += found != way;
  }
  board_usage used = board_measure();
  print("flash: ", used.flash_bytes);
  print(" bytes, of which weights ", LINES_WEIGHTS_BYTES);
  print("\nRAM: ", used.static_bytes + used.stack_bytes);
  print(" bytes, of which arena ", LINES_ACTIVATIONS_BYTES);
  print(" and stack ", used.stack_bytes);
  board_print("\n");
  return mistakes;
}
