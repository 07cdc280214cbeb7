package io.asap.page;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import org.apache.commons.text.WordUtils;
import org.eclipse.elk.alg.layered.LayeredLayoutProvider;
import org.eclipse.elk.alg.layered.options.LayeredOptions;
import org.eclipse.elk.alg.layered.options.NodePlacementStrategy;
import org.eclipse.elk.alg.layered.options.OrderingStrategy;
import org.eclipse.elk.core.data.LayoutMetaDataService;
import org.eclipse.elk.core.options.Alignment;
import org.eclipse.elk.core.options.Direction;
import org.eclipse.elk.core.util.BasicProgressMonitor;
import org.eclipse.elk.core.util.ElkUtil;
import org.eclipse.elk.graph.ElkEdge;
import org.eclipse.elk.graph.ElkNode;
import org.eclipse.elk.graph.util.ElkGraphUtil;

/**
 * Where boxes and their links lie, in pixels. Data flows down, and ingestion is above the rest.
 *
 * @param boxes the left, top, width and height of each
 */
record Drawing(int width, int height, List<List<Integer>> boxes, List<Link> links) {
  private static final int BOX_WIDTH = 156;
  private static final int LINE_HEIGHT = 15;
  private static final int PADDING = 10;
  private static final int LETTERS_IN_TITLE = 18;
  private static final int LETTERS_IN_DETAIL = 22;
  private static final int LETTERS_IN_WRAPPED_LINE = 20;
  private static final int MOST_LINES = 10;

  /**
   * A line between two boxes, which are given by their positions.
   *
   * @param points x and y in turns
   */
  record Link(int from, int to, List<Integer> points) {}

  /** All that a layout depends on of one box. Many queries have equal shapes. */
  record Shape(int lines, boolean ingestion, List<Integer> inputs) {
    static List<Shape> of(PlanGraph graph, List<Integer> part) {
      return part.stream().map(graph.boxes()::get).map(box -> of(box, part)).toList();
    }

    private static Shape of(PlanGraph.Box box, List<Integer> part) {
      return new Shape(
          (box.caption().title().length() > LETTERS_IN_TITLE ? 2 : 1) + linesOf(box.caption()),
          box.role() == PlanGraph.Role.INGESTION,
          box.inputs().stream().map(part::indexOf).distinct().toList());
    }

    private static int linesOf(Caption caption) {
      if (caption.detail().length() <= LETTERS_IN_DETAIL) {
        return 1;
      }
      String wrapped = WordUtils.wrap(caption.detail(), LETTERS_IN_WRAPPED_LINE, "\n", true);
      return caption.whole() ? (int) Math.min(MOST_LINES, wrapped.lines().count()) : 2;
    }
  }

  /** Lays out shapes, of which each comes after its inputs. */
  static Drawing of(List<Shape> shapes) {
    ElkNode graph = emptyGraph();
    List<ElkNode> nodes = new ArrayList<>();
    List<ElkEdge> edges = new ArrayList<>();
    for (Shape shape : shapes) {
      ElkNode node = ElkGraphUtil.createNode(graph);
      node.setDimensions(BOX_WIDTH, shape.lines() * LINE_HEIGHT + PADDING);
      node.setProperty(LayeredOptions.ALIGNMENT, Alignment.TOP);
      node.setProperty(LayeredOptions.PARTITIONING_PARTITION, shape.ingestion() ? 0 : 1);
      nodes.add(node);
      shape.inputs().forEach(i -> edges.add(ElkGraphUtil.createSimpleEdge(nodes.get(i), node)));
    }
    new LayeredLayoutProvider().layout(graph, new BasicProgressMonitor());
    return new Drawing(
        (int) Math.ceil(graph.getWidth()),
        (int) Math.ceil(graph.getHeight()),
        nodes.stream()
            .map(n -> pixels(DoubleStream.of(n.getX(), n.getY(), n.getWidth(), n.getHeight())))
            .toList(),
        edges.stream().map(edge -> link(edge, nodes)).toList());
  }

  private static ElkNode emptyGraph() {
    // Its first use registers the types of the options.
    LayoutMetaDataService.getInstance();
    ElkNode graph = ElkGraphUtil.createGraph();
    graph.setProperty(LayeredOptions.DIRECTION, Direction.DOWN);
    graph.setProperty(LayeredOptions.PARTITIONING_ACTIVATE, true);
    graph.setProperty(LayeredOptions.SEPARATE_CONNECTED_COMPONENTS, false);
    graph.setProperty(
        LayeredOptions.CONSIDER_MODEL_ORDER_STRATEGY, OrderingStrategy.NODES_AND_EDGES);
    graph.setProperty(LayeredOptions.MERGE_EDGES, true);
    graph.setProperty(
        LayeredOptions.NODE_PLACEMENT_STRATEGY, NodePlacementStrategy.NETWORK_SIMPLEX);
    graph.setProperty(LayeredOptions.SPACING_NODE_NODE, 14.0);
    graph.setProperty(LayeredOptions.SPACING_NODE_NODE_BETWEEN_LAYERS, 20.0);
    graph.setProperty(LayeredOptions.SPACING_EDGE_NODE_BETWEEN_LAYERS, 14.0);
    return graph;
  }

  private static Link link(ElkEdge edge, List<ElkNode> nodes) {
    return new Link(
        nodes.indexOf(ElkGraphUtil.getSourceNode(edge)),
        nodes.indexOf(ElkGraphUtil.getTargetNode(edge)),
        pixels(
            ElkUtil.createVectorChain(edge.getSections().get(0)).stream()
                .flatMapToDouble(point -> DoubleStream.of(point.x, point.y))));
  }

  private static List<Integer> pixels(DoubleStream lengths) {
    return lengths.mapToObj(length -> (int) Math.round(length)).toList();
  }
}
