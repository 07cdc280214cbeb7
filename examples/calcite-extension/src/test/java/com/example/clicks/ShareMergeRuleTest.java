package com.example.clicks;

import io.asap.rules.fixture.RuleFixture;
import org.apache.calcite.rel.RelNode;
import org.junit.jupiter.api.Test;

class ShareMergeRuleTest {
  private final RelNode load = new Reports().load();

  @Test
  void mergesTwoShares() {
    RuleFixture.of(Share.of(load)).withRule(ShareMergeRule.INSTANCE).check("share-merge");
  }

  @Test
  void leavesOneAlone() {
    RuleFixture.of(load).withRule(ShareMergeRule.INSTANCE).checkNoMatch();
  }
}
