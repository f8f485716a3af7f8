/* The costs are tuned by measurement, so these tests stay far from the thresholds. */
#include "unit.h"

#include "switching/choice.h"

enum { MAPS = 1 << MODE_SHADOW | 1 << MODE_TREE, ALL = (1 << MODE_COUNT) - 1 };

static const struct sample light = {10, 0, true}, heavy = {1000000, 0, true};

static void the_tree_suits_only_light_runs(void) {
  CU_ASSERT(choice_by_cost(MAPS, MODE_SHADOW, light) == MODE_TREE);
  CU_ASSERT(choice_by_cost(MAPS, MODE_TREE, heavy) == MODE_SHADOW);
  CU_ASSERT(choice_by_cost(MAPS, MODE_TREE, (struct sample){1000, 0, false}) == MODE_SHADOW);
}

static void tokens_win_and_lite_never_does(void) {
  for (enum mode mode = 0; mode < MODE_COUNT; mode++) {
    CU_ASSERT(choice_by_cost(ALL, mode, light) == MODE_TOKEN);
    CU_ASSERT(choice_by_cost(ALL, mode, heavy) == MODE_TOKEN);
  }
}

static void a_choice_is_available_and_then_holds(void) {
  bool saw_a_near_tie = false;
  for (unsigned available = 1; available <= ALL; available++) {
    for (enum mode mode = 0; mode < MODE_COUNT; mode++) {
      for (unsigned long work = 1; (available >> mode & 1) && work < 100000;
           work += 1 + work / 16) {
        struct sample sample = {work, 4096, work % 2};
        enum mode chosen = choice_by_cost(available, mode, sample);
        REQUIRE((available >> chosen & 1) && choice_by_cost(available, chosen, sample) == chosen);
        saw_a_near_tie |=
            choice_by_cost(MAPS, MODE_TREE, sample) != choice_by_cost(MAPS, MODE_SHADOW, sample);
      }
    }
  }
  CU_ASSERT(saw_a_near_tie);
}

static void rotation_goes_round(void) {
  CU_ASSERT(choice_by_rotation(MAPS, MODE_SHADOW) == MODE_TREE);
  CU_ASSERT(choice_by_rotation(MAPS, MODE_TREE) == MODE_SHADOW);
  CU_ASSERT(choice_by_rotation(1 << MODE_TOKEN, MODE_TOKEN) == MODE_TOKEN);
}

const CU_TestInfo choice_tests[] = {
    TEST(the_tree_suits_only_light_runs),
    TEST(tokens_win_and_lite_never_does),
    TEST(a_choice_is_available_and_then_holds),
    TEST(rotation_goes_round),
    CU_TEST_INFO_NULL,
};
